// What the client costs, and whether it gets as much from a saturated server as sysbench does.
//
// Neither tool's own report is used. Both are watched from outside in the middle of a run, which
// leaves out start-up: CPU from /proc, transactions from the server's counters.

import { join } from 'node:path';
import * as support from '../../tests/support';
import { idleSeconds, processSeconds, separateCores } from './cpu';
import { type Finding, type Settings, type Tool, alternate, compare, median } from './rounds';

const CLIENTS = 16;
const [TABLES, ROWS] = [2, 100_000];
const SETTLING_MS = 1000;

// pg_stat_statements counts a prepared COMMIT only once, so the statement before it stands in.
const WORKLOADS = {
  oltp_point_select: { queries: 1, lastStatement: 'SELECT c FROM', status: 'Com_stmt_execute' },
  oltp_read_write: { queries: 20, lastStatement: 'INSERT INTO', status: 'Com_commit' },
};
type Kind = keyof typeof WORKLOADS;

// The data fits in memory and commits wait for no disk, so the server's core is all that limits it.
const ENGINES = {
  PostgreSQL: {
    async start(cpus: string) {
      const memory = { shared_buffers: '512MB', max_wal_size: '8GB' };
      const settings = { ...memory, shared_preload_libraries: 'pg_stat_statements' };
      const server = await support.startPostgres({ cpus, settings });
      await server.sql('CREATE EXTENSION pg_stat_statements');
      return server;
    },
    counter: (kind: Kind) =>
      `SELECT coalesce(sum(calls), 0) AS count FROM pg_stat_statements
       WHERE query LIKE '${WORKLOADS[kind].lastStatement} sbtest%'`,
  },
  MariaDB: {
    start(cpus: string) {
      const settings = { innodb_buffer_pool_size: '512M', innodb_log_file_size: '1G' };
      return support.startMariadb({ cpus, settings });
    },
    counter: (kind: Kind) =>
      `SELECT variable_value AS count FROM information_schema.global_status
       WHERE variable_name = '${WORKLOADS[kind].status}'`,
  },
};

interface Window {
  microsecondsPerQuery: number;
  tps: number;
  serverBusy: number;
  clientBusy: number;
}

export async function overhead(name: keyof typeof ENGINES, kind: Kind, settings: Settings) {
  const cores = separateCores();
  const server = await ENGINES[name].start(String(cores.server));
  const cli = new support.Cli(settings.binary);
  // A new connection would wait seconds for the saturated core.
  const admin = await server.connect();
  const transactions = async () => Number((await admin.sql(ENGINES[name].counter(kind)))[0]?.count);
  const workloads = [{ kind, tables: TABLES, rows: ROWS }];
  const under = ['taskset', '-c', String(cores.client)];

  async function launch(tool: Tool) {
    if (tool === 'dbdyno') {
      const profile = cli.profile({ workloads, clients: [CLIENTS], duration: '10m' });
      const { pid, signal, ended } = cli.start(['run', profile], { under });
      return { pid, stop: () => (signal('SIGINT'), ended) };
    }
    const options = { tables: TABLES, table_size: ROWS, threads: CLIENTS, time: 600 };
    const command = [...under, ...support.sysbench(server, kind, 'run', options)];
    const daemon = new support.Daemon(command, join(cli.folder, 'sysbench.log'));
    await daemon.start(() => {});
    return { pid: daemon.pid, stop: () => daemon.kill() };
  }

  async function measure(tool: Tool): Promise<Window> {
    const atRest = await transactions();
    const client = await launch(tool);
    const read = async () => ({
      transactions: await transactions(),
      clock: performance.now() / 1000,
      cpu: processSeconds(client.pid),
      serverIdle: idleSeconds(cores.server),
      clientIdle: idleSeconds(cores.client),
    });
    try {
      await support.until(`${tool} to start`, async () => (await transactions()) > atRest + 100);
      await support.sleep(SETTLING_MS);
      const before = await read();
      await support.sleep(settings.seconds * 1000);
      const after = await read();
      const gain = (key: keyof typeof after) => after[key] - before[key];
      return {
        microsecondsPerQuery: (1e6 * gain('cpu')) / gain('transactions') / WORKLOADS[kind].queries,
        tps: gain('transactions') / gain('clock'),
        serverBusy: 1 - gain('serverIdle') / gain('clock'),
        clientBusy: 1 - gain('clientIdle') / gain('clock'),
      };
    } finally {
      await client.stop();
    }
  }

  try {
    cli.inventory({ db: server.url });
    // Both tools then work on these very tables.
    await cli.succeed(['run', cli.profile({ workloads, clients: [CLIENTS], duration: '3s' })]);
    const rounds = await alternate(settings.rounds, measure);
    const subject = `${name}, ${kind}`;
    const cpu = compare(rounds, {
      measure: `${subject}: client CPU per query, µs`,
      value: (window) => window.microsecondsPerQuery,
      bar: 'at most 1.1',
      meets: (ratio) => ratio <= 1.1,
    });
    // A point select is so light that the client's core can be a limit too.
    if (kind === 'oltp_point_select') return [cpu];
    const tps = compare(rounds, {
      measure: `${subject}: TPS`,
      value: (window) => window.tps,
      bar: '0.9 to 1.1',
      meets: (ratio) => Math.abs(ratio - 1) <= 0.1,
    });
    const windowsOf = (tool: Tool) => rounds.map((round) => round[tool]);
    return [cpu, tps, serverIsTheLimit(subject, windowsOf('dbdyno'), windowsOf('peer'))];
  } finally {
    await admin.close();
    await cli.dispose();
    await server.stop();
  }
}

function serverIsTheLimit(subject: string, ours: Window[], theirs: Window[]): Finding {
  const busy = (windows: Window[]) => ({
    server: 100 * median(windows.map((window) => window.serverBusy)),
    client: 100 * median(windows.map((window) => window.clientBusy)),
  });
  const spell = ({ server, client }: ReturnType<typeof busy>) =>
    `${server.toFixed(0)} / ${client.toFixed(0)}`;
  return {
    measure: `${subject}: server's / client's core busy, %`,
    dbdyno: spell(busy(ours)),
    peer: spell(busy(theirs)),
    bar: 'over 90 / under 80',
    passed: [ours, theirs].map(busy).every(({ server, client }) => server > 90 && client < 80),
  };
}

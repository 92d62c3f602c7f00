// What being watched costs a machine. docs/lab.md describes the method.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as support from '../../tests/support';
import { familySeconds, threadSeconds } from './cpu';
import type { Finding, Settings } from './rounds';
import { Scope, endNow } from './scope';

const CONNECTIONS = [4, 400];
const WINDOW_SECONDS = 12;
/** The load has begun once the server has spent this long on one connection. */
const BEGUN_SECONDS = 0.15;
const BAR_PERCENT = 1;

const settings = { max_connections: 500 };
const ENGINES = {
  PostgreSQL: {
    start: () => support.startPostgres({ settings }),
    threads: `SELECT pid AS id FROM pg_stat_activity WHERE usename = 'bench' ORDER BY 1`,
    sleep: 'SELECT pg_sleep(3600)',
  },
  MariaDB: {
    async start() {
      const server = await support.startMariadb({ settings });
      await server.sql(`GRANT PROCESS, BINLOG MONITOR, SLAVE MONITOR ON *.* TO ${server.user}`);
      return server;
    },
    threads: `SELECT tid AS id FROM information_schema.processlist WHERE user = 'bench' ORDER BY 1`,
    sleep: 'SELECT sleep(3600)',
  },
};

/** Percentages of one core. */
interface Cost {
  ssh: number;
  server: number;
}

async function measure(cli: support.Cli, sshd: number, threads: () => Promise<number[]>) {
  const profile = cli.profile({ clients: [1], duration: WINDOW_SECONDS + 3 });
  const running = cli.start(['run', profile, '--json']);
  const read = async () => {
    const ids = await threads();
    const clock = performance.now() / 1000;
    return { ids, seconds: ids.map(threadSeconds), ssh: familySeconds(sshd), clock };
  };
  // MariaDB reuses threads, so one may have worked before.
  const firstSeen = new Map<number, number>();
  const begun = async () =>
    (await threads()).some((id) => {
      const seconds = threadSeconds(id);
      if (!firstSeen.has(id)) firstSeen.set(id, seconds);
      return seconds - (firstSeen.get(id) ?? seconds) > BEGUN_SECONDS;
    });
  await support.until('the load to begin', async () => running.outcome ?? (await begun()));
  const before = await read();
  if (!running.outcome) await support.sleep(WINDOW_SECONDS * 1000);
  const after = await read();

  const { status, stdout, stderr } = await running.ended;
  if (status !== 0) throw new Error(`dbdyno ended with ${status}:\n${stderr}`);
  // Sampling that fails is cheap.
  if (stdout.includes('"missing_samples"')) throw new Error(`Samples are missing:\n${stderr}`);
  if (before.ids.length < 2 || before.ids.join() !== after.ids.join()) {
    throw new Error(
      `DB Dyno should keep its client's connection and more, but had [${before.ids}] and then [${after.ids}].`,
    );
  }
  // The busiest connection is the one client. All the others count.
  const [, ...watching] = after.seconds
    .map((seconds, index) => seconds - (before.seconds[index] ?? NaN))
    .sort((a, b) => b - a);
  const percent = (seconds: number) => (100 * seconds) / (after.clock - before.clock);
  return {
    ssh: percent(after.ssh - before.ssh),
    server: percent(watching.reduce((sum, each) => sum + each)),
  };
}

function finding(subject: string, { ssh, server }: Cost): Finding {
  return {
    measure: `${subject}: sampling, % of one core (SSH + server)`,
    dbdyno: `${(ssh + server).toFixed(2)} (${ssh.toFixed(2)} + ${server.toFixed(2)})`,
    bar: `under ${BAR_PERCENT}`,
    passed: ssh + server < BAR_PERCENT,
  };
}

function costsOn(name: keyof typeof ENGINES, cli: support.Cli, sshd: support.Sshd, pid: number) {
  return Scope.around(async (scope) => {
    const engine = ENGINES[name];
    const server = await engine.start();
    scope.defer(endNow.bind(null, server.pid, name === 'PostgreSQL' ? 'SIGQUIT' : 'SIGKILL'));
    cli.inventory({ db: { url: server.url, machines: ['box'] } }, { box: sshd.machine });
    const admin = await server.connect();
    const threads = async () => (await admin.sql(engine.threads)).map((row) => Number(row.id));
    const findings: Finding[] = [];
    let open = 0;
    for (const connections of CONNECTIONS) {
      // Each is in the middle of a statement, so no collector can pass it over as idle.
      for (; open < connections; open++) (await server.connect()).sql(engine.sleep).catch(() => {});
      const cost = await measure(cli, pid, threads);
      findings.push(finding(`${name}, ${connections} other connections`, cost));
    }
    return findings;
  });
}

export async function sampling({ binary }: Settings): Promise<Finding[]> {
  const cli = new support.Cli(binary);
  const folder = support.temporaryFolder('sampling');
  await support.handOver(folder, support.unprivileged);
  const pidFile = join(folder, 'sshd.pid');
  const sshd = await support.startSshd({ settings: { PidFile: pidFile } });
  try {
    const pid = await support.until("sshd's pid", () => Number(readFileSync(pidFile, 'utf8')));
    return [
      ...(await costsOn('PostgreSQL', cli, sshd, pid)),
      ...(await costsOn('MariaDB', cli, sshd, pid)),
    ];
  } finally {
    await cli.dispose();
    await sshd.stop();
    support.removeFolder(folder);
  }
}

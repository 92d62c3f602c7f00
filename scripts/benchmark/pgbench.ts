// DB Dyno against the real pgbench: TPS where the server is the limit, and the time to load.

import { Cli, output, pgbench, startPostgres } from '../../tests/support';
import { separateCores } from './cpu';
import { raceToLoad } from './loading';
import { type Finding, type Settings, type Tool, alternate, compare } from './rounds';

const CLIENTS = 8;
const RUN_SCALE = 10;

export async function pgbenchTps({ binary, rounds, seconds }: Settings): Promise<Finding[]> {
  const cores = separateCores();
  const settings = { shared_buffers: '512MB', max_wal_size: '8GB' };
  const server = await startPostgres({ cpus: String(cores.server), settings });
  const cli = new Cli(binary);
  const under = ['taskset', '-c', String(cores.client)];
  const profile = (duration: number) =>
    cli.profile({
      workloads: [{ kind: 'pgbench_tpcb', scale: RUN_SCALE }],
      clients: [CLIENTS],
      duration,
    });

  // The history is the server's own count. Both tools empty it before a run.
  async function measure(tool: Tool): Promise<number> {
    await server.sql('VACUUM pgbench_accounts', 'CHECKPOINT');
    if (tool === 'dbdyno') await cli.succeed(['run', profile(seconds)], { under });
    else await output([...under, ...pgbench(server, `-c${CLIENTS}`, `-T${seconds}`)]);
    return (await server.number('SELECT count(*) FROM pgbench_history')) / seconds;
  }

  try {
    cli.inventory({ db: server.url });
    // Both tools then work on these very tables.
    await cli.succeed(['run', profile(3)]);
    return [
      compare(await alternate(rounds, measure), {
        measure: 'PostgreSQL, pgbench_tpcb against pgbench: TPS',
        value: (tps) => tps,
        bar: '0.9 to 1.1',
        meets: (ratio) => Math.abs(ratio - 1) <= 0.1,
      }),
    ];
  } finally {
    await cli.dispose();
    await server.stop();
  }
}

export async function pgbenchLoading(scale: number, settings: Settings): Promise<Finding[]> {
  const rounds = await raceToLoad(settings, {
    workload: { kind: 'pgbench_select_only', scale },
    peer: (db) => pgbench(db, '-i', '-q', `-s${scale}`),
    async verify(db, tool) {
      const found = await db.number('SELECT count(*) FROM pgbench_accounts');
      if (found !== scale * 100_000) throw new Error(`${tool} left ${found} accounts.`);
    },
  });
  return [
    compare(rounds, {
      measure: `PostgreSQL, loading scale ${scale} against pgbench -i: seconds`,
      value: (seconds) => seconds,
      bar: 'at most 1.1',
      meets: (ratio) => ratio <= 1.1,
    }),
  ];
}

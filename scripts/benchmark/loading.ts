// Loading against `sysbench prepare`, by the wall clock, on a PostgreSQL with default durability.

import { Cli, type Database, output, startPostgres, sysbench } from '../../tests/support';
import { type Finding, type Settings, type Tool, alternate, compare } from './rounds';

const TABLES = 2;
/** The shortest run there is. The CLI cannot load without running. */
const RUN_SECONDS = 1;

export async function loading({ binary, rounds, rows }: Settings): Promise<Finding[]> {
  const server = await startPostgres({ settings: { fsync: 'on' } });
  const cli = new Cli(binary);
  const profile = cli.profile({
    workloads: [{ kind: 'oltp_point_select', tables: TABLES, rows }],
    clients: [1],
    duration: RUN_SECONDS,
  });

  async function secondsToLoad(tool: Tool, db: Database): Promise<number> {
    cli.inventory({ db: db.url });
    const started = performance.now();
    const elapsed = () => (performance.now() - started) / 1000;
    if (tool === 'dbdyno') {
      await cli.succeed(['run', profile]);
      return elapsed() - RUN_SECONDS;
    }
    // A thread for each table is as parallel as it gets.
    const options = { tables: TABLES, table_size: rows, threads: TABLES };
    await output(sysbench(db, 'oltp_point_select', 'prepare', options));
    return elapsed();
  }

  async function measure(tool: Tool): Promise<number> {
    const db = await server.createDatabase();
    await server.sql('CHECKPOINT');
    const seconds = await secondsToLoad(tool, db);
    // A parallel `sysbench prepare` exits with 0 even when a worker failed.
    for (let table = 1; table <= TABLES; table++) {
      const found = await db.number(`SELECT count(*) FROM sbtest${table}`);
      const indexes = await db.sql(`SELECT 1 FROM pg_indexes WHERE tablename = 'sbtest${table}'`);
      if (found !== rows || indexes.length !== 2) {
        throw new Error(`${tool} left ${found} rows and ${indexes.length} indexes.`);
      }
    }
    await server.sql(`DROP DATABASE ${db.database} WITH (FORCE)`);
    return seconds;
  }

  try {
    // DB Dyno ends a load with a checkpoint where it may. That belongs in its time.
    await server.sql(`ALTER ROLE ${server.user} SUPERUSER`);
    return [
      compare(await alternate(Math.ceil(rounds / 2), measure), {
        measure: `PostgreSQL, loading ${TABLES} x ${rows.toLocaleString('en')} rows: seconds; ratio of speeds`,
        value: (seconds) => seconds,
        inverse: true,
        bar: 'at least 2.5',
        meets: (ratio) => ratio >= 2.5,
      }),
    ];
  } finally {
    await cli.dispose();
    await server.stop();
  }
}

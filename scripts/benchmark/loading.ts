// Loading against a peer, by the wall clock, on a PostgreSQL with default durability.

import { Cli, type Database, output, startPostgres, sysbench } from '../../tests/support';
import { type Finding, type Round, type Settings, type Tool, alternate, compare } from './rounds';

const TABLES = 2;
/** The shortest run there is. The CLI cannot load without running. */
const RUN_SECONDS = 1;

interface Race {
  workload: object;
  /** The command with which the peer loads the same. */
  peer(db: Database): string[];
  /** Throws unless all of it is there. */
  verify(db: Database, tool: Tool): Promise<void>;
}

/** Gives each tool's seconds. */
export async function raceToLoad(
  { binary, rounds }: Settings,
  race: Race,
): Promise<Round<number>[]> {
  const server = await startPostgres({ settings: { fsync: 'on' } });
  const cli = new Cli(binary);
  const profile = cli.profile({ workloads: [race.workload], clients: [1], duration: RUN_SECONDS });

  async function secondsToLoad(tool: Tool, db: Database): Promise<number> {
    cli.inventory({ db: db.url });
    const started = performance.now();
    const elapsed = () => (performance.now() - started) / 1000;
    if (tool === 'dbdyno') {
      await cli.succeed(['run', profile]);
      return elapsed() - RUN_SECONDS;
    }
    await output(race.peer(db));
    return elapsed();
  }

  async function measure(tool: Tool): Promise<number> {
    const db = await server.createDatabase();
    await server.sql('CHECKPOINT');
    const seconds = await secondsToLoad(tool, db);
    await race.verify(db, tool);
    await server.sql(`DROP DATABASE ${db.database} WITH (FORCE)`);
    return seconds;
  }

  try {
    // DB Dyno ends a load with a checkpoint where it may. That belongs in its time.
    await server.sql(`ALTER ROLE ${server.user} SUPERUSER`);
    return await alternate(Math.ceil(rounds / 2), measure);
  } finally {
    await cli.dispose();
    await server.stop();
  }
}

export async function loading(settings: Settings): Promise<Finding[]> {
  const { rows } = settings;
  // A thread for each table is as parallel as it gets.
  const options = { tables: TABLES, table_size: rows, threads: TABLES };
  const rounds = await raceToLoad(settings, {
    workload: { kind: 'oltp_point_select', tables: TABLES, rows },
    peer: (db) => sysbench(db, 'oltp_point_select', 'prepare', options),
    // A parallel `sysbench prepare` exits with 0 even when a worker failed.
    async verify(db, tool) {
      for (let table = 1; table <= TABLES; table++) {
        const found = await db.number(`SELECT count(*) FROM sbtest${table}`);
        const indexes = await db.sql(`SELECT 1 FROM pg_indexes WHERE tablename = 'sbtest${table}'`);
        if (found !== rows || indexes.length !== 2) {
          throw new Error(`${tool} left ${found} rows and ${indexes.length} indexes.`);
        }
      }
    },
  });
  return [
    compare(rounds, {
      measure: `PostgreSQL, loading ${TABLES} x ${rows.toLocaleString('en')} rows: seconds; ratio of speeds`,
      value: (seconds) => seconds,
      inverse: true,
      bar: 'at least 2.5',
      meets: (ratio) => ratio >= 2.5,
    }),
  ];
}

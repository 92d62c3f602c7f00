// DB Dyno and the real sysbench run against one server, whose log says what each of them sent.

import { describe, expect, test } from 'vitest';
import { type Database, output, sysbench } from '../support';
import { cliFor, runs, shared, thorough, workload } from './fixtures';
import { type Logged, loggingServers, sentDuring, shapeOf, transactionsOf } from './statement-log';

const KINDS = [
  'oltp_point_select',
  'oltp_read_only',
  'oltp_read_write',
  'oltp_write_only',
  'oltp_insert',
  'oltp_delete',
  'oltp_update_index',
  'oltp_update_non_index',
  'select_random_points',
  'select_random_ranges',
];
const ROWS = 1000;
const EVENTS = 30;

const WITH_OPTIONS = [
  ['oltp_read_write', { point_selects: 2, range_size: 7, sum_ranges: 3, delete_inserts: 2 }],
  ['oltp_read_write', { skip_trx: true, range_selects: false, index_updates: 2 }],
  ['select_random_ranges', { number_of_ranges: 3, delta: 11 }],
  ['oltp_insert', { auto_inc: false }],
] as const;

test('the workloads on offer are the ten that are compared here', async () => {
  const offered = await cliFor().json(['workloads']);
  const kinds = offered.filter((info) => info.family === 'sysbench').map((info) => info.kind);
  expect(kinds.sort()).toEqual(KINDS.toSorted());
});

describe.each(Object.entries(loggingServers))('on %s', (_, start) => {
  const logging = shared(start);

  async function runBoth(kind, { prepared = true, ...options }) {
    const server = await logging();
    const [theirDb, ourDb] = [await server.createDatabase(), await server.createDatabase()];
    const flags = { table_size: ROWS, ...options, 'db-ps-mode': prepared ? 'auto' : 'disable' };
    await output(sysbench(theirDb, kind, 'prepare', flags));
    const theirs = await sentDuring(server, () =>
      output(sysbench(theirDb, kind, 'run', { ...flags, events: EVENTS, time: 0 })),
    );
    let run;
    const ours = await sentDuring(server, async () => {
      const changes = { ...workload(kind, { rows: ROWS, prepared, ...options }), clients: [1] };
      [run] = await runs(cliFor(ourDb.url), changes);
    });
    return { server, theirDb, ourDb, theirs, ours, run, length: theirs.length / EVENTS };
  }

  async function expectSameTransactions(kind, options) {
    const { server, theirs, ours, run, length } = await runBoth(kind, options);
    // The one known difference: MySQL cannot prepare BEGIN, so on its wire we send both as text.
    const protocol = ({ sql, prepared }: Logged) =>
      server.engine !== 'postgres' && /^(BEGIN|COMMIT)$/.test(sql)
        ? 'either'
        : prepared
          ? 'prepared'
          : 'text';
    const distinct = (statements: Logged[]) => {
      const shapes = statements.map(
        (each, at) =>
          `${protocol(each)}: ${shapeOf(each.sql, statements[at - 1]?.sql, options.auto_inc)}`,
      );
      return [...new Set(transactionsOf(shapes, length).map((each) => each.join('\n')))];
    };

    expect(distinct(theirs)).toHaveLength(1);
    expect(distinct(ours)).toEqual(distinct(theirs));
    // The transaction in flight at the end is sent, but not counted.
    expect(Math.floor(ours.length / length) - run.transactions).toBeOneOf([0, 1]);
    expect(run.qps / run.tps).toBeCloseTo(length, 5);
  }

  test.each(KINDS)('prepared %s sends what sysbench sends', (kind) =>
    expectSameTransactions(kind, { prepared: true }),
  );

  // Between them these have every kind of statement.
  const telling = ['oltp_read_write', 'select_random_points', 'select_random_ranges'];
  for (const kind of KINDS) {
    (telling.includes(kind) ? test : thorough)(`plain ${kind} sends what sysbench sends`, () =>
      expectSameTransactions(kind, { prepared: false }),
    );
  }

  test.each(WITH_OPTIONS)('%s with %j sends what sysbench sends', expectSameTransactions);

  test('each step of a transaction picks its own table, in the same schema as sysbench', async () => {
    const { theirDb, ourDb, theirs, ours, length } = await runBoth('oltp_read_write', {
      tables: 4,
    });
    // The places in a transaction where the table has been seen to change.
    const switches = (statements: Logged[]) => {
      const tables = statements.map(({ sql }) => /sbtest\d+/.exec(sql)?.[0]);
      const places = transactionsOf(tables, length).flatMap((each) =>
        each.flatMap((table, at) => (table !== each[at - 1] ? [at] : [])),
      );
      return [...new Set(places)].sort((a, b) => a - b);
    };
    expect(switches(ours)).toEqual(switches(theirs));
    expect(await schemaOf(ourDb)).toEqual(await schemaOf(theirDb));
  });
});

async function schemaOf(db: Database) {
  const here = `table_schema = ${db.engine === 'postgres' ? 'current_schema()' : 'database()'}`;
  const columns = await db.sql(
    `SELECT column_name, data_type, character_maximum_length, is_nullable, column_default
     FROM information_schema.columns WHERE ${here} AND table_name = 'sbtest3' ORDER BY ordinal_position`,
  );
  const indexes = await db.sql(
    db.engine === 'postgres'
      ? `SELECT indexdef FROM pg_indexes WHERE tablename = 'sbtest3' ORDER BY 1`
      : `SELECT index_name, column_name, non_unique FROM information_schema.statistics
         WHERE ${here} AND table_name = 'sbtest3' ORDER BY 1`,
  );
  const [rows] = await db.sql(
    `SELECT count(*) AS count, min(id) AS first, max(id) AS last, min(length(c)) AS c,
            min(length(pad)) AS pad FROM sbtest3`,
  );
  expect([columns.length, indexes.length]).toEqual([4, 2]);
  return { columns, indexes, rows };
}

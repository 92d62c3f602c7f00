// TPC-H at scale 0.01. The known answers are for scale 1, and the benchmark compares with those.

import { expect, test } from 'vitest';
import type { RunReport } from '../../src/lib/backend/types';
import { mysqlMissing, startMariadb, startMysql, startPostgres, until } from '../support';
import { cliFor, refusal, runs, shared, sqliteFile, sum } from './fixtures';

const servers = {
  PostgreSQL: shared(() => startPostgres()),
  MariaDB: shared(() => startMariadb()),
  ...(!mysqlMissing && { MySQL: shared(() => startMysql()) }),
};
const NAMES = Array.from({ length: 22 }, (_, index) => `Q${index + 1}`);

function tpch(options = {}, clients = 1) {
  return { workloads: [{ kind: 'tpch', scale: 0.01, ...options }], clients: [clients] };
}

const answersOf = (run: RunReport) => run.queries.each.map((query) => query.answer);

test('the engines give the same 22 answers and their plans; one that differs is named', async () => {
  const cli = cliFor();
  const urls = Object.entries(servers).map(async ([name, start]) => [name, (await start()).url]);
  const targets = {
    SQLite: `sqlite://${sqliteFile(cli)}`,
    ...Object.fromEntries(await Promise.all(urls)),
  };
  cli.inventory(targets);
  const contenders = Object.keys(targets).map((name) => ({ name, target: name }));
  const profile = cli.profile({ ...tpch({ plans: true }), contenders });
  const { runs: all, findings } = await cli.json(['run', profile]);
  expect(findings).toEqual([]);

  expect(all).toHaveLength(contenders.length);
  const expected = answersOf(all[0]);
  // No part of so few has Q17's brand and container, so its one row is NULL.
  expect(expected.filter((answer) => answer.rows > 0)).toHaveLength(22);
  for (const run of all) {
    const { each, complete, total_seconds, geomean_seconds } = run.queries;
    expect(each.map((query) => query.name)).toEqual(NAMES);
    const alike = expected.map(({ rows, digest, sums }) => ({
      ...{ rows, digest },
      sums: sums.map((value) => expect.closeTo(value, 3)),
    }));
    expect(answersOf(run), run.contender).toMatchObject(alike);

    const seconds = each.map((query) => query.seconds);
    expect(complete).toBe(true);
    expect(total_seconds / sum(seconds)).toBeCloseTo(1, 4);
    expect(geomean_seconds / Math.exp(sum(seconds.map(Math.log)) / 22)).toBeCloseTo(1, 4);
    expect(run.plans.map((plan) => plan.query)).toEqual(NAMES);
    expect(run.plans[5].plan).toContain('tpch_lineitem');
    expect(run.scoring.notice).toBe('Derived from TPC-H; not comparable to published TPC results.');
  }

  await (await servers.MariaDB()).sql('UPDATE tpch_nation SET n_name = lower(n_name)');
  const changed = cli.profile({
    ...tpch({ queries: 'Q5 Q6' }),
    contenders: contenders.slice(0, 3),
  });
  expect((await cli.json(['run', changed])).findings).toMatchObject([
    {
      kind: 'different_answers',
      message: expect.stringMatching(/SQLite and MariaDB.* gave different answers to Q5, so/),
    },
  ]);
});

test('each stream runs each chosen query once a round, on the chosen indexes', async () => {
  const db = await servers.PostgreSQL();
  const options = { queries: '6, 14-15 q1', rounds: 2, indexes: 'filters' };
  const [run] = await runs(cliFor(db.url), tpch(options, 3));

  expect(run.params).toMatchObject({ ...options, queries: 'Q1 Q6 Q14-Q15' });
  expect(run.queries.each).toMatchObject(
    ['Q1', 'Q6', 'Q14', 'Q15'].map((name) => ({ name, executions: 6 })),
  );
  expect(run.checks).toMatchObject([{ name: 'Executions agree', passed: true }]);
  expect(run.queries.qph_per_core).toBeNull();
  expect(run.plans).toEqual([]);
  const indexes = await db.sql(
    `SELECT indexname FROM pg_indexes WHERE indexname ~ '^tpch_' AND indexname !~ '_pkey$' ORDER BY 1`,
  );
  expect(indexes.map((index) => index.indexname)).toEqual(
    ['l_orderkey', 'l_partkey_l_suppkey', 'l_shipdate', 'o_orderdate', 'p_name', 's_name'].map(
      (columns) => `tpch_${columns}`,
    ),
  );
});

test('the server cancels a query at its timeout; the rest go on, and the total is incomplete', async () => {
  const db = await servers.PostgreSQL();
  const cli = cliFor(db.url);
  // The scoring is the same on every engine, but only here can one table be made to stall.
  await runs(cli, tpch({ queries: 'Q6' }));
  await db.sql(
    'ALTER TABLE tpch_region ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY',
    `CREATE POLICY slow ON tpch_region USING (
       current_setting('statement_timeout') <> '2s' OR pg_sleep(600) IS NOT NULL)`,
  );
  try {
    const [run] = await runs(cli, tpch({ queries: 'Q4-Q6', timeout: 2 }));
    expect(run.dataset.reused).toBe(true);
    expect(run.queries).toMatchObject({ complete: false, geomean_seconds: null });
    expect(run.queries.each).toMatchObject([
      { executions: 1, timeouts: 0 },
      { executions: 0, timeouts: 1, seconds: null },
      { executions: 1, timeouts: 0 },
    ]);
    expect(run.warnings.map((warning) => warning.kind)).toContain('timed_out');
    await until('the log', () => db.log().includes('canceling statement due to statement timeout'));
  } finally {
    await db.sql('DROP TABLE tpch_region');
  }
});

test.for([...Object.keys(servers).slice(1), 'SQLite'])('%s cancels too', async (engine) => {
  const cli = cliFor((await servers[engine]?.())?.url);
  // Q1 adds up 60,000 rows, which no machine does in five milliseconds.
  const [run] = await runs(cli, tpch({ queries: 'Q1', rounds: 2, timeout: 0.005 }));
  expect(run.queries).toMatchObject({ complete: false, each: [{ executions: 0, timeouts: 2 }] });
});

test.for([
  [{ queries: 'Q23' }, 'names no query'],
  [{ scale: 0.012 }, 'one supplier twice'],
] as const)('%o is refused', async ([options, reason]) => {
  const cli = cliFor();
  expect(await refusal(cli, ['run', cli.profile(tpch(options))])).toContain(reason);
});

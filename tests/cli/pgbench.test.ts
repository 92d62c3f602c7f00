// The pgbench workloads against the real pgbench, and their check of the balances.

import { expect, test } from 'vitest';
import { type Database, output, pgbench, startMariadb } from '../support';
import { cliFor, own, plan, reportOf, runs, shared } from './fixtures';
import { type Logged, loggingServers, sentDuring, shapeOf } from './statement-log';

const postgres = shared(loggingServers.PostgreSQL);
const SCRIPTS = {
  pgbench_tpcb: 'tpcb-like',
  pgbench_simple_update: 'simple-update',
  pgbench_select_only: 'select-only',
};
const ALL = Object.keys(SCRIPTS).map((kind) => ({ kind }));
const outcomes = (run) => run.checks.map(({ name, passed }) => [name, passed]);

async function contentsOf(db: Database) {
  const digest = (table, key) =>
    `(SELECT md5(string_agg(t::text, '' ORDER BY ${key})) FROM pgbench_${table} t) AS ${table}`;
  return {
    rows: await db.sql(
      `SELECT ${digest('accounts', 'aid')}, ${digest('tellers', 'tid')}, ${digest('branches', 'bid')}`,
    ),
    columns: await db.sql(
      `SELECT table_name, column_name, data_type, character_maximum_length, is_nullable
       FROM information_schema.columns WHERE table_name LIKE 'pgbench%' ORDER BY 1, ordinal_position`,
    ),
    indexes: await db.sql(`SELECT indexdef FROM pg_indexes WHERE tablename LIKE 'pgb%' ORDER BY 1`),
    options: await db.sql(
      `SELECT relname, reloptions FROM pg_class WHERE relname LIKE 'pgbench%' ORDER BY 1`,
    ),
  };
}

test("the tables, the rows and each script's statements are the real pgbench's", async () => {
  const server = await postgres();
  const [theirDb, ourDb] = [await server.createDatabase(), await server.createDatabase()];
  const cli = cliFor(ourDb.url);
  const options = { scale: 2, fill_factor: 90 };
  await output(pgbench(theirDb, '-i', '-s2', '-F90'));
  await runs(cli, { workloads: [{ kind: 'pgbench_select_only', ...options }] });
  expect(await contentsOf(ourDb)).toEqual(await contentsOf(theirDb));

  const shape = ({ sql, prepared }: Logged) => [shapeOf(sql), prepared];
  for (const [kind, prepared] of [
    ['pgbench_tpcb', false],
    ['pgbench_tpcb', true],
    ['pgbench_simple_update', false],
    ['pgbench_select_only', true],
  ]) {
    const flags = ['-n', '-t5', `-b${SCRIPTS[kind]}`, `-M${prepared ? 'prepared' : 'simple'}`];
    const theirs = await sentDuring(server, () => output(pgbench(theirDb, ...flags)));
    const changes = { workloads: [{ kind, prepared, ...options }], clients: [1] };
    const ours = await sentDuring(server, () => runs(cli, changes));
    expect(theirs.length).toBeGreaterThanOrEqual(5);
    expect(ours.slice(0, theirs.length).map(shape)).toEqual(theirs.map(shape));
  }
});

test.for([
  ['MariaDB', async () => (await own(startMariadb())).url],
  ['SQLite', async () => undefined],
])('on %s the three run on one dataset, and their balances add up', async ([, url]) => {
  const done = await runs(cliFor(await url()), { workloads: ALL });
  expect(done.map((run) => run.dataset.reused)).toEqual([false, true, true]);
  expect(done.map((run) => Math.round(run.qps / run.tps))).toEqual([7, 5, 1]);
  const ofWriter = [
    ['Balances add up', true],
    ['Commits are stored', true],
  ];
  expect(done.map(outcomes)).toEqual([ofWriter, ofWriter, [['Every account was found', true]]]);
});

test('a server that loses updates and inserts fails the run, and the dataset is loaded again', async () => {
  const db = await (await postgres()).createDatabase();
  const cli = cliFor(db.url);
  const changes = { workloads: [{ kind: 'pgbench_tpcb' }], clients: [1] };
  await runs(cli, changes);
  await db.sql('CREATE RULE lose AS ON INSERT TO pgbench_history DO INSTEAD NOTHING');

  const outcome = await cli.run(['run', cli.profile({ ...changes, repeats: 2 }), '--json']);
  const [broken, next] = reportOf(outcome).runs;
  expect(outcome.status).toBe(1);
  expect(broken).toMatchObject({ status: 'failed', failure: 'wrong_result' });
  expect(broken.checks.at(-1)).toMatchObject({ name: 'Commits are stored', passed: false });
  expect(broken.reason).toMatch(/Balances add up|Commits are stored/);
  expect(next).toMatchObject({ status: 'ok', dataset: { reused: false } });
});

test('a teller who keeps the money breaks the balances', async () => {
  const db = await (await postgres()).createDatabase();
  const cli = cliFor(db.url);
  const changes = { workloads: [{ kind: 'pgbench_tpcb' }], clients: [1] };
  await runs(cli, changes);
  await db.sql(
    `CREATE RULE skim AS ON INSERT TO pgbench_history
     DO ALSO UPDATE pgbench_tellers SET tbalance = tbalance + 1 WHERE tid = 1`,
  );
  const [run] = reportOf(await cli.run(['run', cli.profile(changes), '--json'])).runs;
  expect(outcomes(run)).toEqual([
    ['Balances add up', false],
    ['Commits are stored', true],
  ]);
});

test.for([
  { kind: 'pgbench_tpcb', scale: 1_000_000 },
  { kind: 'tpcc', warehouses: 1_000_000 },
])('$kind at a size that no disk here holds is refused by the plan', async (workload) => {
  const { status, checks } = await plan(cliFor(), { workloads: [workload] });
  expect(status).toBe(2);
  expect(checks.find((check) => check.outcome === 'failed').topic).toBe('disk_space');
});

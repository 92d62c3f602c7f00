// The pre-run checks look at the whole sweep, and refuse before anything is changed.

import { expect, test } from 'vitest';
import { type Cli, startMariadb, startPostgres } from '../support';
import { ENDLESS, cliFor, plan, refusal, runs, shared, startMeasuring, workload } from './fixtures';

const postgres = shared(() => startPostgres({ settings: { max_connections: 30 } }));
const mariadb = shared(() =>
  startMariadb({ settings: { max_connections: 30, max_prepared_stmt_count: 100 } }),
);
const SERVERS = [
  ['PostgreSQL', postgres],
  ['MariaDB', mariadb],
] as const;

/** Both `plan` and `run` must refuse, over this topic alone. Gives the message. */
async function failedCheck(cli: Cli, topic: string, changes = {}, invocation?) {
  const { status, checks } = await plan(cli, changes, invocation);
  const failed = checks.filter((check) => check.outcome === 'failed');
  expect(failed.map((check) => check.topic)).toEqual([topic]);
  expect(status).toBe(2);
  const { message } = failed[0].problem;
  expect(await refusal(cli, ['run', cli.profile(changes)], invocation)).toContain(
    message.slice(0, 20),
  );
  expect(await cli.json(['sessions'])).toEqual([]);
  return `${message} ${failed[0].problem.advice}`;
}

test.for(SERVERS)('a plan that passes changes nothing on %s', async ([, server]) => {
  const db = await (await server()).createDatabase();
  const { status, checks } = await plan(cliFor(db.url));
  const passed = checks.filter((check) => check.outcome === 'passed').map((check) => check.topic);
  expect(status).toBe(0);
  expect(passed).toEqual(
    expect.arrayContaining(['reachability', 'privileges', 'connections', 'disk_space']),
  );
  expect(await db.tables()).toEqual([]);
});

test.for(SERVERS)(
  "a sweep that ends above %s's connection limit is refused",
  async ([, server]) => {
    const db = await (await server()).createDatabase();
    const said = await failedCheck(cliFor(db.url), 'connections', { clients: [1, 2, 40] });
    expect(said).toMatch(/\b40\b/);
    expect(said).toContain('max_connections');
    expect(await db.tables()).toEqual([]);
  },
);

test('analytical clients need connections too, and a standby if they are to run on one', async () => {
  const cli = cliFor((await (await postgres()).createDatabase()).url);
  const htap = (options) => ({ workloads: [{ kind: 'htap', ...options }], clients: [0, 20] });
  expect(await failedCheck(cli, 'connections', htap({ analytical_clients: [0, 15] }))).toContain(
    'needs 35 connections',
  );
  expect(await failedCheck(cli, 'replicas', htap({ analytics_on: 'standby' }))).toContain(
    'none with a URL',
  );
});

test.for([
  { kind: 'tpch', scale: 10_000 },
  { kind: 'htap', warehouses: 100_000 },
])('$kind is refused at a size that the disk cannot hold', async (huge) => {
  expect(await failedCheck(cliFor(), 'disk_space', { workloads: [huge] })).toMatch(/free/);
});

test("a role's own connection limit counts, and can be used to the last connection", async () => {
  const db = await (await postgres()).createDatabase();
  await db.sql(
    `CREATE ROLE few LOGIN PASSWORD 'few' CONNECTION LIMIT 5`,
    'GRANT CREATE ON SCHEMA public TO few',
  );
  const cli = cliFor(db.urlAs('few', 'few'));
  expect(await failedCheck(cli, 'connections', { clients: [6] })).toContain('CONNECTION LIMIT');
  expect((await runs(cli, { clients: [5] }))[0].status).toBe('ok');
});

test('more prepared statements than MariaDB allows are refused, and plain text is not', async () => {
  const cli = cliFor((await (await mariadb()).createDatabase()).url);
  const sweep = (prepared) => ({
    ...workload('oltp_read_write', { tables: 2, prepared }),
    clients: [1, 8],
  });
  const said = await failedCheck(cli, 'prepared_statements', sweep(true));
  // 8 clients x 2 tables x 9 statements.
  expect(said).toMatch(/\b144\b/);
  expect(said).toContain('max_prepared_stmt_count');
  expect((await plan(cli, sweep(false))).status).toBe(0);

  const transactions = [{ name: 'many', sql: 'SELECT 1;'.repeat(60) }];
  const { checks } = await plan(cli, {
    workloads: [{ kind: 'custom', prepared: true, transactions }],
  });
  expect(checks.find(({ topic }) => topic === 'prepared_statements')).toMatchObject({
    outcome: 'failed',
    message: expect.stringContaining('needs 120 '),
  });
});

test('a hard limit on open files is refused, and a soft one is raised', async () => {
  const cli = cliFor();
  const limited = (limits) => ({ under: ['prlimit', `--nofile=${limits}`] });
  const changes = { clients: [1, 100] };
  expect(await failedCheck(cli, 'open_files', changes, limited('80:80'))).toMatch(/\b80\b/);
  expect((await runs(cli, { clients: [100] }, limited('80:1024')))[0].status).toBe('ok');
});

test.for(SERVERS)("a dataset larger than %s's disk is refused", async ([, server]) => {
  const cli = cliFor((await (await server()).createDatabase()).url);
  const huge = workload('oltp_point_select', { tables: 1000, rows: 2e9, prepared: false });
  expect(await failedCheck(cli, 'disk_space', huge)).toMatch(/free/);
});

test('a PostgreSQL user who cannot create tables is told what to grant', async () => {
  const db = await (await postgres()).createDatabase();
  await db.sql(
    `CREATE ROLE reader LOGIN PASSWORD 'r'`,
    'REVOKE CREATE ON SCHEMA public FROM public',
  );
  expect(await failedCheck(cliFor(db.urlAs('reader', 'r')), 'privileges')).toContain('CREATE');
});

test('a MariaDB user who cannot create indexes is told so', async () => {
  const db = await (await mariadb()).createDatabase();
  await db.sql(
    `CREATE USER clerk IDENTIFIED BY 'c'`,
    `GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, DROP ON ${db.database}.* TO clerk`,
  );
  expect(await failedCheck(cliFor(db.urlAs('clerk', 'c')), 'privileges')).toContain('INDEX');
  expect(await db.tables()).toEqual([]);
});

test.for([
  ['a server-wide knob on PostgreSQL', postgres, { max_wal_size: '20GB' }],
  ['an unknown knob on PostgreSQL', postgres, { wrok_mem: '8MB' }],
  ['a value with SQL in it on PostgreSQL', postgres, { work_mem: "8MB'; SELECT '" }],
  ['a knob that lasts one transaction', postgres, { transaction_isolation: 'serializable' }],
  ['a knob that acts only on new tables', mariadb, { default_storage_engine: 'aria' }],
  ['a server-wide knob on MariaDB', mariadb, { innodb_io_capacity: 500 }],
  ['a value that MariaDB would clamp', mariadb, { sort_buffer_size: 1 }],
  ['a pragma that SQLite would ignore', undefined, { jornal_mode: 'wal' }],
])('%s is refused by name', async ([, server, knobs]) => {
  const cli = cliFor((await server?.())?.url);
  const changes = { contenders: [{ name: 'Tuned', target: 'db', knobs }] };
  expect(await failedCheck(cli, 'knobs', changes)).toContain(Object.keys(knobs)[0]);
});

test('a cell that an engine cannot run is skipped, and a plan of only such cells is refused', async () => {
  const cli = cliFor();
  const aria = { kind: 'oltp_read_only', storage_engine: 'aria' };
  await refusal(cli, ['run', cli.profile({ workloads: [aria] })]);
  expect(await runs(cli, { workloads: [aria, { kind: 'oltp_point_select' }] })).toMatchObject([
    { status: 'skipped', reason: expect.stringMatching(/storage.engine/i), tps: null },
    { status: 'ok' },
  ]);
});

test('a running session makes its target busy by any address, and is a warning to others', async () => {
  const db = await (await postgres()).createDatabase();
  const cli = cliFor();
  cli.inventory({ db: db.url, socket: db.socketUrl });
  await startMeasuring(cli, { duration: ENDLESS });
  const on = (target) => ({ contenders: [{ name: 'Second', target }] });

  expect(await refusal(cli, ['run', cli.profile(on('socket'))])).toMatch(/session/);
  await refusal(cli, ['clean', 'socket']);
  const { status, checks } = await plan(cli, on('quick-start'));
  expect(status).toBe(0);
  expect(checks).toContainEqual(
    expect.objectContaining({ outcome: 'warning', message: expect.stringMatching(/session/) }),
  );
});

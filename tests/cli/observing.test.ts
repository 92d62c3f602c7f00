// What DB Dyno sees inside real engines, against what the servers say themselves.

import { describe, expect, test } from 'vitest';
import { type Database, mysqlMissing, startMariadb, startMysql, startPostgres } from '../support';
import {
  ENDLESS,
  cliFor,
  own,
  reportOf,
  runs,
  shared,
  startMeasuring,
  ticksOf,
  untilRun,
  workload,
} from './fixtures';

const postgres = shared(() =>
  startPostgres({
    settings: { shared_preload_libraries: 'pg_stat_statements', track_wal_io_timing: 'on' },
  }),
);
const mariadb = shared(() => startMariadb());
const mysql = shared(async () => {
  const server = await startMysql();
  await server.sql(
    `GRANT PROCESS ON *.* TO ${server.user}`,
    `GRANT SELECT ON performance_schema.* TO ${server.user}`,
  );
  return server;
});

const status = async (db: Database, name: string) =>
  Number((await db.sql(`SHOW GLOBAL STATUS LIKE '${name}'`))[0].Value);
const logEnd = (db: Database) =>
  db.engine === 'postgres'
    ? db.number(`SELECT pg_current_wal_insert_lsn() - '0/0'`)
    : status(db, 'Innodb_os_log_written');
const valuesOf = (ticks, title: string, line?: string) =>
  ticks
    .filter((tick) => tick.title === title && (!line || tick.line === line))
    .map((tick) => tick.value);

describe.for([
  { name: 'PostgreSQL', server: postgres, panels: ['wal_latency', 'cleanup'] },
  { name: 'MariaDB', server: mariadb, panels: ['threads', 'dirty_pages', 'cleanup'] },
  {
    name: 'MySQL',
    server: mysql,
    missing: mysqlMissing,
    panels: ['threads', 'dirty_pages', 'wal_latency', 'cleanup'],
  },
])('on $name', ({ server, missing, panels }) => {
  test('every panel fills, and the WAL table agrees with the log', async ({ skip }) => {
    skip(Boolean(missing), missing);
    const db = await (await server()).createDatabase();
    const [cli, writes] = [cliFor(db.url), workload('oltp_update_non_index')];
    await runs(cli, writes);
    const before = await logEnd(db);
    const [run] = await runs(cli, { ...writes, duration: '5s' });
    const written = (await logEnd(db)) - before;

    const filled = (await ticksOf(cli)).filter((tick) => tick.node === 'db' && tick.value !== null);
    expect(filled.map((tick) => tick.panel)).toEqual(
      expect.arrayContaining([
        'waits',
        'wal',
        'wal_operations',
        'checkpoint_age',
        'cache',
        'contention',
        'round_trip',
        ...panels,
      ]),
    );
    const spills = valuesOf(filled, 'Lock waits and temp files', 'temp files');
    expect(spills, 'our own questions are left out').toContain(0);
    // The table scales the seconds that were seen to the window, and a busy machine's are uneven.
    expect(run.wal.bytes / written).toBeGreaterThan(0.7);
    expect(run.wal.bytes / written).toBeLessThan(1.4);
  });

  test('clients that queue for a row are named as waiting for locks', async ({ skip }) => {
    skip(Boolean(missing), missing);
    const db = await (await server()).createDatabase();
    const cli = cliFor(db.url);
    const running = await startMeasuring(cli, {
      ...workload('oltp_update_index'),
      clients: [4],
      duration: ENDLESS,
    });
    const holder = await db.connect();
    await holder.sql('BEGIN');
    await holder.sql('SELECT id FROM sbtest1 FOR UPDATE');
    const { verdict } = await untilRun(cli, 'the verdict', (run) => run.verdict?.kind === 'locks');
    running.signal('SIGINT');
    await running.ended;
    await holder.close();

    expect(verdict.summary).toMatch(/^Waiting for locks: \d+% /);
    expect(verdict.evidence[0].panel).toBe('waits@db');
    expect(valuesOf(await ticksOf(cli), 'Sessions by wait', 'lock')).toContain(4);
    expect((await cli.succeed(['show', 'latest', '--evidence'])).stdout).toContain('Next: ');
  });
});

test('top statements are those of the measured window, without our own', async () => {
  const db = await (await postgres()).createDatabase();
  await db.sql('CREATE EXTENSION pg_stat_statements');
  const [run] = await runs(cliFor(db.url), { warmup: '3s', duration: '3s' });
  expect(run.top_statements.map(({ sql }) => sql)).toEqual(['SELECT c FROM sbtest1 WHERE id=$1']);
  expect(run.top_statements[0].calls).toBeLessThan(
    0.9 *
      (await db.number(
        `SELECT calls FROM pg_stat_statements JOIN pg_database d ON d.oid = dbid WHERE datname = current_database() AND query LIKE 'SELECT c FROM%'`,
      )),
  );
});

test("a user's counters are read as what they are, and a broken one fails alone", async () => {
  const db = await (await postgres()).createDatabase();
  const [cli, clock] = [cliFor(), 'extract(epoch FROM clock_timestamp())'];
  const counters = {
    broken: { kind: 'gauge', sql: 'SELECT nothing FROM nowhere' },
    columnless: { kind: 'gauge', sql: 'SELECT' },
    答案: { kind: 'gauge', sql: 'SELECT 42' },
    clock: { kind: 'counter', sql: `SELECT 1000 * ${clock}`, unit: 'ms' },
    wal_latency: {
      kind: 'buckets',
      sql: `SELECT label, weight * now FROM (VALUES ('fast', 3), ('slow', 1)) b (label, weight), ${clock} now`,
    },
  };
  cli.inventory({ db: { url: db.url, counters } });
  const [run] = await runs(cli, { duration: '4s' });
  const ticks = await ticksOf(cli);

  expect(new Set(valuesOf(ticks, '答案'))).toEqual(new Set([42]));
  expect(valuesOf(ticks, 'broken')).toEqual([]);
  expect(valuesOf(ticks, 'clock').some((rate) => Math.abs(rate - 1000) < 100)).toBe(true);
  expect(run.wal.latency.title).toBe('Write latency');
  expect(run.wal.latency.buckets).toEqual([
    ['fast', expect.closeTo(0.75)],
    ['slow', expect.closeTo(0.25)],
  ]);
});

test('a restarted server leaves a gap in its panels, and then they go on', async () => {
  const server = await own(startMariadb());
  const cli = cliFor(server.url);
  const running = await startMeasuring(cli, {
    ...workload('oltp_update_index'),
    duration: ENDLESS,
  });
  const logged = async () => valuesOf(await ticksOf(cli), 'WAL written');
  const shape = async () => (await logged()).map((value) => (value === null ? '_' : '+')).join('');
  await expect.poll(shape).toMatch(/\+/);
  await server.kill();
  await expect.poll(shape).toMatch(/\+_/);
  await server.start();
  await expect.poll(shape).toMatch(/\+_+\+\+/);
  running.signal('SIGINT');
  reportOf(await running.ended);

  expect((await ticksOf(cli)).filter((tick) => tick.value < 0)).toEqual([]);
});

// Skip and Stop. How quickly they act is measured by the benchmark.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { type Database, startMariadb, startPostgres, until } from '../support';
import {
  ENDLESS,
  cliFor,
  connectionsTo,
  own,
  reportOf,
  runs,
  shared,
  startMeasuring,
  warningsOf,
  workload,
} from './fixtures';

const CLIENTS = 4;
const postgres = shared(() => startPostgres());
// Left alone, a client would wait for the lock longer than any test does.
const mariadb = shared(() => startMariadb({ settings: { innodb_lock_wait_timeout: 3600 } }));

const WRITE_THEN_READ = {
  workloads: [
    { kind: 'oltp_update_non_index', rows: 1000, duration: ENDLESS },
    { kind: 'oltp_point_select', rows: 1000 },
  ],
  clients: [CLIENTS],
};

/** Holds every row until the test ends, and returns once all clients wait for one. */
async function blockClients(db: Database) {
  const admin = await db.connect();
  await own(Promise.resolve({ stop: () => admin.close() }));
  await admin.sql('BEGIN');
  await admin.sql('SELECT c FROM sbtest1 ORDER BY id FOR UPDATE');
  await expect.poll(() => connectionsTo(db, { updating: true })).toBe(CLIENTS);
}

const statusesOf = (report) => report.runs.map((run) => run.status);

describe.for([
  ['PostgreSQL', postgres],
  ['MariaDB', mariadb],
])('with every client waiting for a lock on %s', ([, server]) => {
  test('skip moves on to the next run and leaves nothing on the server', async () => {
    const db = await (await server()).createDatabase();
    const cli = cliFor(db.url);
    const running = await startMeasuring(cli, WRITE_THEN_READ);
    await blockClients(db);
    await cli.succeed(['skip', 'latest']);

    const outcome = await running.ended;
    expect(statusesOf(reportOf(outcome))).toEqual(['skipped', 'ok']);
    expect(outcome.status).toBe(0);
    await expect.poll(() => connectionsTo(db)).toBe(0);
  });

  test('stop ends the session and leaves nothing on the server', async () => {
    const db = await (await server()).createDatabase();
    const cli = cliFor(db.url);
    const running = await startMeasuring(cli, WRITE_THEN_READ);
    await blockClients(db);
    await cli.succeed(['stop', 'latest']);

    const outcome = await running.ended;
    const report = reportOf(outcome);
    expect([outcome.status, report.status]).toEqual([1, 'interrupted']);
    expect(statusesOf(report)).toEqual(['interrupted', 'pending']);
    expect(report.runs[0].transactions).toBeGreaterThan(0);
    await expect.poll(() => connectionsTo(db)).toBe(0);
  });
});

test('a run that ends with its clients stuck says so', async () => {
  const db = await (await postgres()).createDatabase();
  const workloads = [{ ...WRITE_THEN_READ.workloads[0], duration: '8s' }];
  const running = await startMeasuring(cliFor(db.url), { ...WRITE_THEN_READ, workloads });
  await blockClients(db);

  expect(warningsOf(reportOf(await running.ended).runs[0])).toContain('unfinished');
  await expect.poll(() => connectionsTo(db)).toBe(0);
});

test.for(['SIGINT', 'SIGTERM'] as const)(
  '%s stops a session, which still reports',
  async (name) => {
    const running = await startMeasuring(cliFor(), WRITE_THEN_READ);
    running.signal(name);
    const outcome = await running.ended;
    expect(outcome.status).toBe(1);
    expect(statusesOf(reportOf(outcome))).toEqual(['interrupted', 'pending']);
  },
);

test('a load that is stopped halfway is ended on the server, and never passes for a dataset', async () => {
  const db = await (await postgres()).createDatabase();
  const cli = cliFor(db.url);
  const running = cli.start(['run', cli.profile(workload('oltp_point_select', { rows: 3e6 }))]);
  await until('rows to arrive', () =>
    db.number('SELECT sum(tuples_processed) FROM pg_stat_progress_copy'),
  );
  running.signal('SIGINT');

  expect((await running.ended).status).toBe(1);
  await expect.poll(() => connectionsTo(db)).toBe(0);
  expect(await db.number('SELECT count(*) FROM sbtest1')).toBeLessThan(1e6);
  expect(await db.number('SELECT count(*) FROM dbdyno_datasets')).toBe(0);
  expect((await runs(cli))[0].dataset.reused).toBe(false);
});

test('4,096 clients are all connected and prepared before the first of them starts', async () => {
  const settings = { max_connections: 4200, general_log: 'ON', general_log_file: '../general.log' };
  const server = await own(startMariadb({ settings }));
  const [run] = await runs(cliFor(server.url), { clients: [4096], duration: '3s' });

  const [before, after] = readFileSync(join(server.folder, 'general.log'), 'utf8').split(
    ' Execute\t',
    2,
  );
  expect(before.match(/ Prepare\tSELECT c FROM/g)).toHaveLength(4096);
  expect(after).toMatch(/^SELECT c FROM/);
  expect(warningsOf(run)).not.toContain('outage');
});

// Runs during which something goes wrong on the server.

import { expect, test } from 'vitest';
import { startMariadb, startPostgres } from '../support';
import {
  ENDLESS,
  cliFor,
  own,
  reportOf,
  shared,
  sqliteFile,
  startMeasuring,
  tpsTicksOf,
  untilRun,
  warningsOf,
  workload,
} from './fixtures';

const postgres = shared(() => startPostgres());

test.for([
  ['PostgreSQL', startPostgres],
  ['MariaDB', startMariadb],
])('a restart of %s is recorded as an outage, and the run goes on', async ([, start]) => {
  const server = await own(start());
  const cli = cliFor(server.url);
  const running = await startMeasuring(cli, { ...workload('oltp_read_write'), duration: ENDLESS });

  await server.shutDown();
  const noticed = await untilRun(cli, 'the outage', (run) => warningsOf(run).includes('outage'));
  const down = await untilRun(cli, 'idle seconds', (run) => run.seconds >= noticed.seconds + 2);
  await server.start();
  await untilRun(cli, 'more transactions', (run) => run.transactions > down.transactions);
  running.signal('SIGINT');

  const [run] = reportOf(await running.ended).runs;
  expect(run.status).toBe('interrupted');
  expect(warningsOf(run)).toContain('outage');
  const rates = (await tpsTicksOf(cli, run)).map((tick) => (tick.value > 0 ? '+' : '0'));
  expect(rates.join('')).toMatch(/^0*\++0+\+/);
});

test('a run whose connections are cut once still ends well, with a warning', async () => {
  const db = await (await postgres()).createDatabase();
  const running = await startMeasuring(cliFor(db.url), { duration: '8s' });
  await db.sql(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'bench'`);

  const outcome = await running.ended;
  const [run] = reportOf(outcome).runs;
  expect([outcome.status, run.status, run.seconds]).toEqual([0, 'ok', 8]);
  expect(warningsOf(run)).toContain('outage');
});

test('a server that stays dead fails its runs, which keep their ticks, and the matrix goes on', async () => {
  const server = await own(startPostgres());
  const cli = cliFor();
  cli.inventory({ doomed: server.url, db: `sqlite://${sqliteFile(cli)}` });
  const running = await startMeasuring(cli, {
    contenders: [
      { name: 'Doomed', target: 'doomed', duration: '8s' },
      { name: 'Healthy', target: 'db' },
    ],
    repeats: 2,
  });
  await server.kill();

  const outcome = await running.ended;
  const report = reportOf(outcome);
  const of = (name) => report.runs.filter((run) => run.contender === name);
  expect([outcome.status, report.status]).toEqual([1, 'failed']);
  expect(of('Healthy').map((run) => run.status)).toEqual(['ok', 'ok']);

  const [cut, never] = of('Doomed');
  expect(cut).toMatchObject({ status: 'failed', reason: expect.stringMatching(/connection/) });
  expect((await tpsTicksOf(cli, cut)).some((tick) => tick.value > 0)).toBe(true);
  expect(never).toMatchObject({ status: 'failed', reason: expect.stringMatching(/refused/) });
  expect([never.tps, never.transactions, never.latency_ms.p95]).toEqual([null, null, null]);
});

test('a table dropped under a run fails it with the reason, and is loaded again for the next', async () => {
  const db = await (await postgres()).createDatabase();
  const running = await startMeasuring(cliFor(db.url), {
    workloads: [{ kind: 'oltp_point_select', duration: ENDLESS }, { kind: 'oltp_read_only' }],
  });
  await db.sql('DROP TABLE sbtest1');

  const [first, second] = reportOf(await running.ended).runs;
  expect(first).toMatchObject({ status: 'failed', reason: expect.stringContaining('sbtest1') });
  expect(second).toMatchObject({ status: 'ok', dataset: { reused: false } });
});

test('statements that mostly hit no row raise a warning, and the next run gets whole tables', async () => {
  const db = await (await postgres()).createDatabase();
  const cli = cliFor(db.url);
  const running = await startMeasuring(cli, {
    workloads: [{ kind: 'oltp_point_select', duration: ENDLESS }, { kind: 'oltp_read_only' }],
  });
  expect(warningsOf((await cli.json(['show', 'latest'])).runs[0])).not.toContain('mostly_misses');

  await db.sql('DELETE FROM sbtest1 WHERE id > 10');
  await untilRun(cli, 'the warning', (run) => warningsOf(run).includes('mostly_misses'));
  await cli.succeed(['skip', 'latest']);

  const [, next] = reportOf(await running.ended).runs;
  expect(next.dataset.reused).toBe(false);
  expect(warningsOf(next)).not.toContain('mostly_misses');
});

// Transactions and analytical queries together, on one warehouse.

import { expect, test } from 'vitest';
import type { RunReport } from '../../src/lib/backend/types';
import { type Cli, mysqlMissing, startMariadb, startMysql, startSshd, until } from '../support';
import { ENDLESS, cliFor, own, reportOf, shared, sum, thorough, untilRun } from './fixtures';
import { cliOn, sharedLab } from './labs';

const sshd = shared(() => startSshd());
const cluster = sharedLab(sshd, 'postgres', ['async']);

/** Runs until each query has been answered, and gives the names of those that found no row. */
async function emptyQueries(cli: Cli, options: object, clients: number): Promise<string[]> {
  const profile = { workloads: [{ kind: 'htap', ...options }], clients, duration: ENDLESS };
  const running = cli.start(['run', cli.profile(profile), '--json']);
  const answered = async () =>
    running.outcome ?? (await cli.json(['show', 'latest'])).runs[0]?.queries?.complete;
  await until('every query', answered);
  running.signal('SIGINT');
  const [{ queries, reason }] = reportOf(await running.ended).runs;
  expect(queries?.complete, reason).toBe(true);
  expect(queries.each).toHaveLength(22);
  return queries.each.filter((query) => query.answer.rows === 0).map((query) => query.name);
}

test('queries go to the standby while transactions go to the primary, and each finds rows', async () => {
  const lab = await cluster();
  expect(await emptyQueries(cliOn(lab), { analytics_on: 'standby' }, 1)).toEqual([]);

  // Each server counts its own reads. Only queries join on this key, and only transactions pay.
  const lookups = `SELECT idx_scan + seq_scan FROM pg_stat_user_tables WHERE relname = 'ch_nation'`;
  const scans = (node: typeof lab.primary) => node.value(lookups).then(Number);
  await expect.poll(() => scans(lab.standbys[0])).toBeGreaterThanOrEqual(5);
  // Building its key and counting its rows.
  expect(await scans(lab.primary)).toBeLessThanOrEqual(2);
  expect(Number(await lab.primary.value('SELECT count(*) FROM tpcc_history'))).toBeGreaterThan(3e4);
});

test('each point of a grid reports the throughput of each kind of client that it has', async () => {
  const workloads = [{ kind: 'htap', analytical_clients: [0, 1] }];
  const cli = cliOn(await cluster());
  const profile = cli.profile({ workloads, clients: [0, 2], duration: ENDLESS });
  const running = cli.start(['run', profile, '--json']);
  // Each run is skipped once it has both its figures, however slow the machine.
  const scored = (run: RunReport) =>
    (run.clients === 0 || run.tpmc > 0) &&
    (run.params.analytical_clients === 0 || run.queries?.per_hour > 0);
  const points: RunReport[] = [];
  while (points.length < 3) {
    const isNext = (run: RunReport) =>
      run.status === 'running' && scored(run) && points.every(({ id }) => id !== run.id);
    points.push(await untilRun(cli, 'the next point', isNext));
    await cli.succeed(['skip', 'latest']);
  }
  await running.ended;

  const seen = points.map((run) => [
    [run.clients, run.params.analytical_clients],
    [run.tpmc > 0, run.queries?.per_hour > 0],
  ]);
  expect(seen.sort()).toEqual([
    [
      [0, 1],
      [false, true],
    ],
    [
      [2, 0],
      [true, false],
    ],
    [
      [2, 1],
      [true, true],
    ],
  ]);
  for (const run of points) {
    const { new_order, payment, order_status, delivery, stock_level } = run.operations;
    const five = [new_order, payment, order_status, delivery, stock_level];
    expect(run.transactions ?? 0).toBe(sum(five.map((kind) => kind?.transactions ?? 0)));
    expect(run.scoring.notice).toContain('not comparable to published TPC results');
  }
});

const OTHERS = {
  SQLite: undefined,
  MariaDB: startMariadb,
  ...(!mysqlMissing && { MySQL: startMysql }),
};

thorough.for(Object.keys(OTHERS))('on %s each query finds rows', async (engine) => {
  const server = OTHERS[engine] && (await own(OTHERS[engine]()));
  expect(await emptyQueries(cliFor(server?.url), {}, 0)).toEqual([]);
});

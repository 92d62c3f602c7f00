// The results of TPC-H and HTAP on a real PostgreSQL, held against the command line's JSON.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { paletteFor } from '../../src/lib/charts/palette';
import { startPostgres } from '../support';
import { Desktop } from './desktop';
import { readPng } from './png';
import { savePng, toNumber, visit } from './steps';

let desktop, page, postgres, tpch, transactional, mixed, notice;

/** The screens round to three digits. */
const expectShown = (text: string, value: number) =>
  expect(Math.abs(toNumber(text) - value)).toBeLessThanOrEqual(0.006 * value);

beforeAll(async () => {
  [desktop, postgres] = await Promise.all([Desktop.start(), startPostgres()]);
  desktop.cli.inventory({ db: postgres.url });
  const workloads = [
    { kind: 'tpch', scale: 0.01, queries: '1 6', plans: true },
    { kind: 'htap', warehouses: 1, analytical_clients: [0, 1], duration: '3s' },
  ];
  const { runs } = await desktop.cli.json(['run', desktop.cli.profile({ workloads, clients: 1 })]);
  [tpch, transactional, mixed] = runs;
  notice = mixed.scoring.notice;
  page = await desktop.open();
});

afterAll(() => Promise.all([desktop, postgres].map((each) => each?.stop())));

test('the command line and the CSV give each workload its own figures, and the notice', async () => {
  const { stdout } = await desktop.cli.succeed(['show', 'latest']);
  expect(stdout).toMatch(/status +total s +geomean s/);
  expect(stdout).toMatch(/status +tpmC +TPS .*queries\/h/);
  expect(stdout).toContain(notice);

  await desktop.cli.succeed(['export', 'latest', '--out', 'results.csv']);
  const csv = readFileSync(join(desktop.cli.folder, 'results.csv'));
  const [first, , last] = parse(csv, { bom: true, columns: true });
  expect(first).toMatchObject({ tpmc: '', tps: '', notice: tpch.scoring.notice });
  expect(Number(first.queries_total_seconds)).toBe(tpch.queries.total_seconds);
  expect(Number(last.tpmc)).toBe(mixed.tpmc);
});

test('a query run has a bar and a plan for each query, and no TPS', async () => {
  await visit(page, 'Sessions');
  await page.in('Results of tpch').click('Finished Database');
  const [, total] = /Total ([\d.]+) s/.exec(await page.in('Summary').see('Geometric mean'));
  expectShown(total, tpch.queries.total_seconds);
  expect(await page.see(tpch.scoring.notice)).not.toMatch(/Throughput|p95/);
  await page.in('Queries').click('Q6');
  await page.see(/Plan of Q6.*lineitem/);
  await page.click('Close');
});

test('a mixed run has both throughputs, its types of transaction and its checks', async () => {
  await visit(page, 'Sessions');
  await page.in('Results of htap (analytical_clients=1)').click('Finished Database');
  const summary = await page.in('Summary').see('queries/h');
  expectShown(/([\d,.]+) tpmC/.exec(summary)[1], mixed.tpmc);
  expectShown(/([\d,.]+) queries\/h/.exec(summary)[1], mixed.queries.per_hour);
  const types = await page.in('Transactions by type').rows();
  expect(types.reduce((sum, row) => sum + toNumber(row[1]), 0)).toBe(mixed.transactions);
  await page.in('Throughput by type').see(mixed.scoring.tpmc_operation);
  await page.in('Result checks').see(`${mixed.checks.length} passed`);
});

test('the session draws its frontier, which is also saved as a PNG', async () => {
  await page.click('Make a figure');
  const image = readPng(await savePng(desktop, page, join(desktop.cli.folder, 'frontier.png')));
  expect(image.pixels(paletteFor(false).series[0], 0.2, 0.8)).toBeGreaterThan(500);
  await page.click('Table');
  await page.see(notice);
  const rows = await page.rows();
  expect(rows.map(([, clients]) => clients)).toEqual(['1+0', '1+1']);
  expectShown(rows[0][2], transactional.tpmc);
  expectShown(rows[1][3], mixed.queries.per_hour);

  await visit(page, 'Sessions');
  const drawn = `return region?.querySelector('canvas')?.width > 0`;
  await expect.poll(() => page.in('Figure of htap').script(drawn)).toBe(true);
});

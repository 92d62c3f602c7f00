import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Cli } from '../support';
import { refusal, sqliteFile } from './fixtures';

const FORMULA = '=SUM(1,2)';
const PROSE = '甲, "quoted"';

const cli = new Cli();
let report;

beforeAll(async () => {
  cli.inventory({ db: `sqlite://${sqliteFile(cli)}` });
  const contenders = [
    { name: FORMULA, target: 'db', knobs: { cache_size: -4000 } },
    { name: PROSE, target: 'db' },
  ];
  report = await cli.json(['run', cli.profile({ contenders, warmup: '1s' })]);
});
afterAll(() => cli.dispose());

async function exported(name: string, ...flags: string[]) {
  await cli.succeed(['export', 'latest', '--out', name, ...flags]);
  const text = readFileSync(join(cli.folder, name), 'utf8');
  return /\.csv$/i.test(name) ? parse(text, { bom: true, columns: true }) : JSON.parse(text);
}

test('a CSV has a row for each run, with the figures of the report', async () => {
  const rows = await exported('结果 1.CSV');
  expect(
    rows.map((row) => [row.run, +row.tps, +row.latency_p95_ms, row['params.distribution']]),
  ).toEqual(report.runs.map((run) => [run.id, run.tps, run.latency_ms.p95, 'uniform']));
});

test('in a CSV a formula becomes text, a negative number stays one, and nothing is not zero', async () => {
  const rows = await exported('results.csv');
  expect(rows.map((row) => [row.contender, row['params.knobs.cache_size']])).toEqual([
    [`'${FORMULA}`, '-4000'],
    [PROSE, ''],
  ]);
});

test('JSON keeps names and figures exactly', async () => {
  const json = await exported('results.json');
  expect((json.runs ?? json).map((run) => [run.contender, run.tps])).toEqual(
    report.runs.map((run) => [run.contender, run.tps]),
  );
});

test('ticks are the same in CSV and JSON, and hold the load and the machine', async () => {
  const csv = await exported('ticks.csv', '--kind', 'ticks');
  const json = await exported('ticks.json', '--kind', 'ticks');
  expect(csv.map((row) => (row.value === '' ? null : +row.value))).toEqual(
    json.map((row) => row.value),
  );
  expect(new Set(csv.map((row) => row.contender))).toEqual(new Set([`'${FORMULA}`, PROSE]));
  expect(json.map((row) => `${row.machine} ${row.panel}`)).toEqual(
    expect.arrayContaining(['null throughput', 'null latency', 'local cpu', 'local memory']),
  );
});

test('an unknown extension or a missing folder is refused, and nothing is written', async () => {
  expect(await refusal(cli, ['export', 'latest', '--out', 'a.xlsx'])).toMatch(/csv.*json/i);
  expect(existsSync(join(cli.folder, 'a.xlsx'))).toBe(false);
  expect(await refusal(cli, ['export', 'latest', '--out', 'absent/a.csv'])).toMatch(
    /absent.*no such/,
  );
});

test('a row says which target and workload it came from', async () => {
  const [row] = await exported('results.csv');
  const origin = { target: 'db', kind: 'oltp_point_select', earlier_writing_runs: '0' };
  expect(row).toMatchObject({ ...origin, variant: '' });
});

// What any version stored must open whole in every later version. See tests/fixtures/README.md.

import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Cli } from '../support';
import { cliFor, sqliteFile, sum, ticksOf } from './fixtures';
import { FORMAT_1, FORMAT_2, askStore, cliWithOldStore } from './stores';

const expected = (name: string) =>
  JSON.parse(readFileSync(join(FORMAT_1, 'expected', `${name}.json`), 'utf8'));

/** The session with the most in it, which is also the bundle's. */
const RICH: string = expected('sessions').at(-1).session;

async function expectTicks(cli: Cli, session: string, lines) {
  const ticks = await ticksOf(cli, session);
  for (const { count, total, ...line } of lines) {
    const isOfLine = (tick) => Object.entries(line).every(([key, value]) => tick[key] === value);
    const values = ticks.filter((tick) => isOfLine(tick) && tick.value !== null);
    const found = [values.length, sum(values.map((tick) => tick.value))];
    expect(found, JSON.stringify(line)).toEqual([count, expect.closeTo(total, 3)]);
  }
}

async function expectWhole(cli: Cli) {
  await expectTicks(cli, RICH, expected('ticks'));
  expect(await cli.json(['show', RICH, '--tools'])).toMatchObject(expected('tools'));

  await cli.succeed(['export', RICH, '--figure', '延迟 saved', '--out', 'figure.json']);
  const figure = JSON.parse(readFileSync(join(cli.folder, 'figure.json'), 'utf8'));
  expect(figure.title).toBe(expected('figure').title);
  expect(figure.rows.flat()).toEqual(expect.arrayContaining(expected('figure').numbers));
}

test('the store opens whole, and its ticks give the same results again', async () => {
  const cli = cliWithOldStore();
  const expectReports = async () => {
    for (const report of expected('reports')) {
      expect(await cli.json(['show', report.session])).toMatchObject(report);
    }
  };
  expect(await cli.json(['sessions'])).toMatchObject(expected('sessions'));
  await expectReports();
  await askStore(cli, 'UPDATE runs SET summary = NULL');
  await expectReports();
  await expectWhole(cli);
});

test('ticks that are packed in format 2 give the same results again', async () => {
  const { report, ticks } = JSON.parse(readFileSync(join(FORMAT_2, 'expected.json'), 'utf8'));
  const cli = cliWithOldStore(FORMAT_2);
  expect(await askStore(cli, 'SELECT DISTINCT format FROM ticks')).toEqual(['2']);
  await askStore(cli, 'UPDATE runs SET summary = NULL');
  expect(await cli.json(['show', report.session])).toMatchObject(report);
  await expectTicks(cli, report.session, ticks);
});

test('the bundle is imported whole', async () => {
  const cli = cliFor();
  const report = expected('reports').find(({ session }) => session === RICH);
  const bundle = { file: 'session.dbdyno', is_masked: false };
  await cli.succeed(['import', join(FORMAT_1, bundle.file)]);
  expect(await cli.json(['show', RICH])).toMatchObject({ ...report, bundle });
  await expectWhole(cli);
});

test('the inventory names the same machines and targets', async () => {
  const listed = await cliFor().json(['targets', '--inventory', join(FORMAT_1, 'inventory.json')]);
  expect(listed).toMatchObject(expected('inventory'));
});

test.for(readdirSync(join(FORMAT_1, 'profiles')))('%s plans the same runs', async (name) => {
  const cli = cliFor();
  const { targets, runs, first, last } = expected('plans')[name];
  // The checks may well fail on SQLite; the plan is printed all the same.
  cli.inventory(Object.fromEntries(targets.map((name) => [name, `sqlite://${sqliteFile(cli)}`])));
  const { stdout, stderr } = await cli.run(['plan', join(FORMAT_1, 'profiles', name), '--json']);
  expect(stdout, stderr).toMatch(/^\{/);
  const { cells } = JSON.parse(stdout);
  expect([cells.length, cells[0], cells.at(-1)]).toMatchObject([runs, first, last]);
});

// Live on a real PostgreSQL with a standby. Each test goes on from the last.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { paletteFor } from '../../src/lib/charts/palette';
import { until } from '../support';
import { Desktop } from './desktop';
import { readPng } from './png';
import { panelRows, visit } from './steps';

let desktop, page, runs;

/** Drags across the middle third of a panel with the real pointer. */
async function dragAcross(panel: string) {
  const { left, top, width, height } = await page.in(panel).script(`
    region.scrollIntoView({ block: 'center' });
    return region.querySelector('canvas').getBoundingClientRect().toJSON()`);
  const at = (share) => [left + width * share, top + height / 2].map((it) => `${Math.round(it)}`);
  await desktop.xdotool('mousemove', ...at(1 / 3), 'mousedown', '1', 'sleep', '0.1');
  await desktop.xdotool('mousemove', ...at(2 / 3), 'sleep', '0.1', 'mouseup', '1');
}

beforeAll(async () => {
  desktop = await Desktop.start();
  desktop.cli.inventory({}, { local: { limits: { iops: 900_000 } } });
  const folder = join(desktop.cli.folder, 'lab');
  await desktop.cli.json([
    'create',
    'lab',
    '--engine',
    'postgres',
    '--folder',
    folder,
    '--standbys',
    '1',
  ]);
  page = await desktop.open();
});

afterAll(async () => {
  await desktop?.close().catch(() => {});
  await desktop?.cli.run(['destroy', 'lab']);
  await desktop?.stop();
});

test('a run has a verdict while it goes on, and afterwards that of the command line', async () => {
  await visit(page, 'Targets');
  // The cards grow when their tests answer, and a click at that moment would miss.
  await page.in('local').see('logical core');
  await page.in('lab').see('Engine PostgreSQL');
  await page.in('lab').click('Counters');
  await page.click('Add counter');
  await page.fill('Name', 'answer');
  await page.fill('Query', 'SELECT 42');
  await page.click('Save counters');
  await page.in('lab').see('Counters answer');

  await visit(page, 'Live');
  const profile = desktop.cli.profile({
    contenders: [{ name: 'PostgreSQL', target: 'lab' }],
    workloads: [{ kind: 'oltp_write_only', tables: 1, rows: 100 }],
    clients: [1, 16],
    warmup: '1s',
    duration: '8s',
  });
  const session = desktop.cli.json(['run', profile]);
  await page.in('Verdict').see('over the last seconds');
  ({ runs } = await session);
  await page.see(/Run 2 of 2.*Session Finished/);
  await page.in('Verdict').see(runs[1].verdict.summary);
  await page.in('WAL table').see(/Writes .* [1-9]/);
  expect(await panelRows(page, 'Inside the engine', 'answer')).toContainEqual([
    expect.any(String),
    '42.0',
  ]);
});

test('evidence leads to its panel', async () => {
  const { text } = runs[1].verdict.evidence.find(({ panel }) => panel);
  await page.in('Evidence').click(text);
  const lit = `const tile = region.querySelector('[role=group][aria-current]');
    const { top, bottom } = tile.getBoundingClientRect();
    return tile === document.activeElement && top >= 0 && bottom <= innerHeight`;
  await expect.poll(() => page.script(lit)).toBe(true);
});

test('a drag on one panel zooms them all, and the keyboard undoes it', async () => {
  await dragAcross('Throughput');
  const [, end] = /to (0:0[3-8])/.exec(await page.in('Panels').see('Reset zoom'));
  await page.in('CPU').see(`at ${end}`);
  await desktop.xdotool('key', '0');
  await page.in('Panels').see('Drag on a panel to zoom');
});

test("another run is overlaid, and a panel's PNG has both runs and their conditions", async () => {
  await page.click('Overlay a run');
  await page.click('PostgreSQL · oltp_write_only · 1 client');
  await page.in('Overlay').see('1 client');
  await page.in('Throughput').see(/TPS [\d.k]+ \([\d.k]+\)/);
  const measured = (await panelRows(page, 'Load', 'Throughput')).slice(1);
  const overlaid = measured.reduce((sum, row) => sum + Number(row[2].replaceAll(',', '')), 0);
  expect(overlaid).toBe(runs[0].transactions);

  const path = join(desktop.cli.folder, 'panel.png');
  await page.in('Throughput').click('Save as a PNG');
  await desktop.chooseFile('Save the figure', path);
  await until(path, () => existsSync(path));
  const image = readPng(readFileSync(path));
  const { series, ink, faint } = paletteFor(false);
  expect(image.width).toBe(2700);
  expect(image.pixels(ink, 0, 0.1)).toBeGreaterThan(2000);
  expect(image.pixels(series[0], 0.25, 0.8)).toBeGreaterThan(5000);
  expect(image.pixels(faint, 0.85)).toBeGreaterThan(2000);
});

test("this machine's rated limits are kept in the inventory", async () => {
  await desktop.cli.succeed(['destroy', 'lab']);
  await visit(page, 'Targets');
  await page.see('Add your first database');
  await page.in('local').click('Rated limits');
  await page.fill('Disk IOPS', '480,000');
  await page.click('Save limits');
  await page.in('local').see('Rated 480,000 IOPS');
  const inventory = JSON.parse(
    readFileSync(join(desktop.cli.dataFolder, 'inventory.json'), 'utf8'),
  );
  expect(inventory.machines.local).toEqual({ limits: { iops: 480_000 } });
});

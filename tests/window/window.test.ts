import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { until } from '../support';
import { Desktop } from './desktop';
import { toNumber, visit } from './steps';

let desktop;

beforeEach(async () => {
  desktop = await Desktop.start();
});

afterEach(() => desktop?.stop());

test('the quick start takes one click and ends on a figure', { timeout: 300_000 }, async () => {
  const page = await desktop.open();
  await page.click('Run the quick start');
  await page.see('left in the session');
  await page.see('Save PNG', 240_000);
  await page.click('Table');
  await page.see('Line Clients Value');

  const { runs } = await desktop.cli.json(['show', 'latest']);
  const rows = await page.rows();
  expect(new Set(rows.map(([line]) => line)).size).toBe(2);
  for (const [line, clients, value] of rows) {
    const tps = runs
      .filter((run) => line.includes(run.contender) && run.clients === toNumber(clients))
      .map((run) => run.tps);
    expect(toNumber(value)).toBeGreaterThanOrEqual(Math.min(...tps) - 0.5);
    expect(toNumber(value)).toBeLessThanOrEqual(Math.max(...tps) + 0.5);
  }
});

test("the command line's session is followed across a reload, skipped and stopped", async () => {
  const page = await desktop.open();
  await visit(page, 'Live');
  await page.see('Nothing is running');
  const contenders = [{ name: 'SQLite', target: 'quick-start' }];
  const profile = desktop.cli.profile({ contenders, clients: [1], duration: '10m', repeats: 3 });
  const cli = desktop.cli.start(['run', profile, '--json']);
  await page.see(/Run 1 of 3.*Transactions [1-9]/);

  await page.reload();
  await page.see(/Run 1 of 3.*Transactions [1-9]/);
  await page.click('Skip');
  await page.see(/Run 2 of 3.*Transactions [1-9]/);
  await page.click('Stop');
  await page.click('Stop session');
  await page.see('Session Interrupted');

  const { status, stdout } = await cli.ended;
  expect(status).toBe(1);
  const [first, second] = JSON.parse(stdout).runs;
  expect([first.status, second.status]).toEqual(['skipped', 'interrupted']);
});

test('a profile is opened, edited and saved without losing a key', async () => {
  const profile = {
    $schema: './profile.schema.json',
    version: 1,
    name: '调优前后',
    description: 'Every kind of key',
    contenders: [
      {
        name: 'Tuned',
        target: 'elsewhere',
        knobs: { search_path: 'a, b', work_mem: ['4MB', '8MB'], jit: false, quoted: '8' },
        options: { rows: 500 },
        workloads: ['reads'],
        clients: [8],
        repeats: 2,
      },
    ],
    workloads: [{ kind: 'oltp_read_only', name: 'reads', range_size: [10, 20], warmup: '3s' }],
    clients: [1, 2],
    duration: '5m',
    seed: 7,
    max_retries: 0,
  };
  const page = await desktop.open();
  await visit(page, 'Plan');
  await page.click('Open profile');
  await desktop.chooseFile('Open a profile', desktop.cli.write('bad.json', '{ "nmae": 1 }'));
  await page.see('nmae');
  await page.click('Open profile');
  await desktop.chooseFile('Open a profile', desktop.cli.write('in.json', profile));
  await page.in('Contender Tuned').see('There is no target "elsewhere"');
  await page.fill('Value of the knob', 'true');

  const path = join(desktop.cli.folder, 'out.json');
  await page.click('Save profile');
  await desktop.chooseFile('Save the profile', path);
  profile.contenders[0].knobs.jit = true;
  expect(await until(path, () => JSON.parse(readFileSync(path, 'utf8')))).toEqual(profile);
});

test('the screen has no scrollbars while a dialog is open, and has them back afterwards', async () => {
  const page = await desktop.open();
  const scrollers = () =>
    page.script(`return [...document.querySelectorAll('main div, main section')]
      .filter((it) => getComputedStyle(it).overflowY === 'auto').length`);
  await visit(page, 'Plan');
  await expect.poll(scrollers).toBeGreaterThan(0);
  await page.click('Help');
  await expect.poll(scrollers).toBe(0);
  await page.click('Close');
  await expect.poll(scrollers).toBeGreaterThan(0);
});

test('a data folder that cannot be opened is explained in the window', async () => {
  desktop.cli.write('data', 'A file where the folder should be.');
  const page = await desktop.open();
  expect(await page.see('could not open its data folder')).toContain(desktop.cli.dataFolder);
});

test('the page may call only the commands of the shell', async () => {
  const page = await desktop.open();
  const answer = await page.script(
    `return window.__TAURI_INTERNALS__
    .invoke('plugin:store|load', { path: arguments[1] }).then(() => 'allowed', String)`,
    join(desktop.cli.folder, 'other.json'),
  );
  expect(answer).toMatch(/not allowed/);
});

// A figure from a profile: chosen, edited, saved, found again, and exported with the others.

import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { until } from '../support';
import { Desktop } from './desktop';
import { toNumber, visit } from './steps';

let desktop: Desktop;
beforeAll(async () => void (desktop = await Desktop.start()));
afterAll(() => desktop?.stop());

test('a profile’s figure is edited and saved, and opens again as it was saved', async () => {
  const { cli } = desktop;
  const profile = {
    contenders: [{ name: 'SQLite', target: 'quick-start' }],
    workloads: [{ kind: 'index_insert', indexes: [0, 8], rows: 100 }],
    clients: [1],
    warmup: '0s',
    duration: '1s',
    figures: [{ title: '索引的代价', normalise: 'percent_of_own' }],
  };
  const misspelt = { ...profile, figures: [{ only: { contender: 'SQLit' } }] };
  expect((await cli.run(['plan', cli.profile(misspelt)])).stderr).toContain(
    'Did you mean "SQLite"',
  );

  const page = await desktop.open();
  await visit(page, 'Targets');
  // The cards grow when their tests answer, and a click at that moment would miss.
  for (const card of ['quick-start', 'local']) await page.in(card).see('Passed');
  await page.in('local').click('Rated limits');
  await page.fill('Price a year', '500');
  await page.click('Save limits');
  await page.in('local').see('500');
  const { runs } = await cli.json(['run', cli.profile(profile)]);

  await visit(page, 'Sessions');
  await page.click('Make a figure');
  await page.click('Table');
  await page.see("% of each line's own at indexes=0");
  const [none, eight] = (await page.rows()).map((row) => toNumber(row[2]));
  expect(none).toBe(100);
  expect(Math.abs(eight - (100 * runs[1].tps) / runs[0].tps)).toBeLessThan(0.51);

  await page.click('Edit');
  await page.fill('Label of SQLite', '本地库');
  await page.click('简体中文');
  await page.see(/索引数.*本地库.*仅供参考/);
  await page.click('Save figure');
  await page.click('Save');
  await page.see('Saved the figure “索引的代价”');

  await page.click('Chart');
  await page.choose('Chart', 'Time series');
  await page.see('吞吐量 · 本地库');
  await page.see('Save changes');
  await page.click('Runs');
  await page.click('Start afresh');
  await page.choose('Figure', '索引的代价');
  await page.see(/索引数.*本地库/);

  await page.click('Chart');
  await page.choose('Normalise', 'Per unit of cost');
  await page.see('500 USD');
  expect(toNumber((await page.rows())[0][2]) / runs[0].tps).toBeCloseTo(2, 1);
  await page.click('Save changes');
  await page.fill('Name', 'Per cost');
  await page.click('Save as a new one');
  await page.see('Saved the figure “Per cost”');

  await page.in('Export').click('Export');
  await page.click('All saved figures');
  await page.click('Save as…');
  await desktop.chooseFile('Save the figures', join(cli.folder, 'all.png'));
  const files = () => readdirSync(cli.folder).filter((name) => name.startsWith('all-'));
  await until('both figures', () => files().length === 2);
  expect(files()).toEqual(['all-01-Per-cost.png', 'all-02-索引的代价.png']);
});

test('a measure that is chosen before the new chart is drawn keeps that chart', async () => {
  const page = await desktop.open();
  await page.click('Chart');
  await page.field('Measure');
  await page.script(`
    for (const [name, value] of [['Chart', 'peaks'], ['Measure', 'qps']]) {
      const select = [...region.querySelectorAll('select')].find((it) => named(it).startsWith(name));
      select.value = value;
      select.dispatchEvent(new Event('change', { bubbles: true }));
    }`);
  await page.click('For a profile');
  expect(await page.see('"measure": "qps"')).toContain('"chart": "peaks"');
});

test('the figure that an earlier version kept in window.json opens with its runs', async () => {
  const { cli } = desktop;
  await desktop.close();
  const { session, runs } = await cli.json(['import', '--reference', 'cpu-limit']);
  const picks = { [session]: runs.slice(0, 2).map(({ id }) => id) };
  const figure = { picks, measure: 'tps', title: 'Kept', subtitle: '', background: 'light' };
  cli.write('data/window.json', { screen: 'figures', figure });

  const page = await desktop.open();
  await page.click('Table');
  await page.see(runs[0].contender);
  expect(await page.rows()).toHaveLength(2);
  await page.click('Edit');
  expect((await page.field('Title')).value).toBe('Kept');
});

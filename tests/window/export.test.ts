import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Desktop } from './desktop';
import type { Page } from './page';
import { readPng } from './png';
import { savePng, visit } from './steps';

const NAME = '</text><b>甲 & db7.acme.example';

let desktop: Desktop;
let page: Page;
const read = (name: string) => readFileSync(join(desktop.cli.folder, name));
const save = (name: string, ...flags: string[]) =>
  desktop.dbdyno('export', 'latest', '--out', name, ...flags);

beforeAll(async () => {
  desktop = await Desktop.start();
  const { cli } = desktop;
  cli.inventory({ db: `sqlite://${join(cli.folder, 'bench.db')}` });
  const contenders = [NAME, 'Other'].map((name) => ({ name, target: 'db' }));
  const figures = [{ chart: 'peaks' }, { chart: 'time' }];
  await cli.succeed(['run', cli.profile({ contenders, figures })]);
  page = await desktop.open();
});
afterAll(() => desktop.stop());

test('the window, its clipboard and the command line give the same pixels', async () => {
  await visit(page, 'Sessions');
  await page.click('Make a figure');
  for (const choice of ['Slide', 'Dark', 'Mask']) await page.in('Export').click(choice);
  await page.choose('Scale', '1');
  const saved = await savePng(desktop, page, join(desktop.cli.folder, 'window.png'));
  const image = readPng(saved);
  expect([image.width, image.height]).toEqual([1280, 720]);
  expect(image.pixels('#171a21')).toBeGreaterThan(1280 * 360);
  expect(image.pixels('#171a21')).toBeLessThan(1280 * 700);

  await page.click('Copy the figure');
  await page.see('Copied the figure');
  await save('cli.png', '--size', 'slide', '--dark', '--mask', '--scale', '1');
  for (const other of [desktop.clipboardImage(), read('cli.png')]) {
    expect(PNG.sync.read(other).data.equals(PNG.sync.read(saved).data)).toBe(true);
  }
});

test('every figure becomes an SVG in which a name is text, and masked', async () => {
  const { stdout } = await save('all.svg', '--kind', 'figures', '--mask');
  const files = readdirSync(desktop.cli.folder).filter((name) => name.startsWith('all-'));
  expect(stdout.trim().split('\n')).toEqual(files);
  const texts = await page.script<string[]>(
    `return arguments[1].map((text) => {
       const svg = new DOMParser().parseFromString(text, 'image/svg+xml');
       const words = [...svg.querySelectorAll('text')].map((each) => each.textContent);
       return svg.querySelector('parsererror, b') ? 'broken' : words.join(' ');
     })`,
    files.map((name) => read(name).toString()),
  );
  expect(texts).not.toContain('broken');
  expect(texts).toHaveLength(2);
  for (const text of texts) expect(text).toMatch(/<\/text><b>甲 & host-\d/);
  expect(files.map(read).join()).not.toContain('acme');
});

test('a Markdown report links the images beside it', async () => {
  await save('my report.md', '--kind', 'report', '--size', 'paper', '--scale', '2');
  const [, link] = /^!\[.*\]\((.*)\)$/m.exec(read('my report.md').toString())!;
  expect(readPng(read(decodeURIComponent(link))).width).toBe(1280);
});

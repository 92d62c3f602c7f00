// What a long run's panel paints, read back from its pixels on a fine screen.

import { afterAll, beforeAll, expect, test } from 'vitest';
import { Desktop } from './desktop';
import type { Page } from './page';
import { visit } from './steps';

const SECONDS = 7200;
const SPIKE = 2880;
/** In points, as in `charts/panel.ts`. */
const MARGIN = { left: 40, right: 22 };

function sysbenchLog(hasReports = true): string {
  const rates = Array.from({ length: SECONDS }, (_, at) =>
    at + 1 === SPIKE ? 3000 : 900 + ((at * 7919) % 101),
  );
  const total = rates.reduce((sum, rate) => sum + rate);
  const report = (tps: number, at: number) =>
    `[ ${at + 1}s ] thds: 4 tps: ${tps}.00 qps: ${tps}.00 (r/w/o: ${tps}.00/0.00/0.00) lat (ms,95%): 5.00 err/s: 0.00 reconn/s: 0.00`;
  return `sysbench 1.0.20
Running the test with following options:
Number of threads: 4
Threads started!
${hasReports ? rates.map(report).join('\n') : ''}
SQL statistics:
    transactions: ${total} (${(total / SECONDS).toFixed(2)} per sec.)
General statistics:
    total time: ${SECONDS}.0000s
Latency (ms):
    avg: 4.21
Threads fairness:
    execution time (avg/stddev): ${SECONDS}.0000/0.00
`;
}

let desktop: Desktop;
let page: Page;

beforeAll(async () => {
  desktop = await Desktop.start(2);
  const logs = {
    'totals.log': sysbenchLog(false),
    'twin.log': sysbenchLog(),
    'long.log': sysbenchLog(),
  };
  for (const [name, text] of Object.entries(logs)) {
    await desktop.cli.succeed(['import', desktop.cli.write(name, text)]);
  }
  page = await desktop.open();
});
afterAll(() => desktop?.stop());

/** How far along the plot the line's highest pixel is, and its height over that of the rest. */
const peak = () =>
  page.script(`
    const canvas = document.querySelector('figure[aria-label=Throughput] canvas');
    const { width, height, data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    const rowsWith = (x, isWanted) =>
      [...Array(height).keys()].filter((y) => isWanted(...data.subarray(4 * (y * width + x)).slice(0, 4)));
    const isLine = (red, green, blue, alpha) => alpha > 200 && blue - red > 150;
    const tops = Array.from({ length: width }, (_, x) => rowsWith(x, isLine)[0] ?? height);
    const floor = rowsWith(width >> 1, (red, green, blue) => blue - red > 100).at(-1);
    const [top, usual] = [Math.min(...tops), tops.toSorted((a, b) => a - b)[width >> 2]];
    const point = (tops.indexOf(top) + 0.5) / devicePixelRatio;
    return {
      along: (point - ${MARGIN.left}) / (width / devicePixelRatio - ${MARGIN.left + MARGIN.right}),
      times: (floor - top) / (floor - usual),
    };`);

test('a spike of one second in two hours stands at its time and height, also after a zoom', async () => {
  const at = (along: number) => ({
    along: expect.closeTo(along, 2),
    times: expect.toSatisfy((times) => Math.abs(times - 3) < 0.15),
  });
  await visit(page, 'Sessions');
  await page.see('Open a run to see its panels');
  await page.script(`region.querySelector('tbody tr').click()`);
  await expect.poll(peak).toEqual(at(SPIKE / SECONDS));
  await page.in('Panels').click('Zoom in');
  await expect.poll(peak).toEqual(at((SPIKE - SECONDS / 4) / (SECONDS / 2)));
});

test.each([
  ['twin', 'Throughput', /TPS \d+ \(\d+\)/],
  ['totals', undefined, 'The overlaid run has no readings over time'],
])('the imported run %s, which has no date, can be overlaid', async (name, place, words) => {
  await page.click('Overlay a run');
  const choices = await page.script<string[]>(
    `return [...dialog.querySelectorAll('option')].map((it) => it.text)`,
  );
  await page.choose(
    'Session',
    choices.find((choice) => choice.startsWith(name))!,
  );
  await page.click(`${name} · sysbench · 4 clients · repeat 1`);
  await (place ? page.in(place) : page).see(words);
  await page.click('Remove the overlay');
});

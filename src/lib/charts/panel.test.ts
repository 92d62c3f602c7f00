import { expect, test } from 'vitest';
import { paletteFor } from './palette';
import { PanelChart } from './panel';

/** Draws each stage on one chart, and gives the last one's corners as pixels, and its labels. */
function lastDrawn(stages: { own: number[][]; from?: number; to?: number }[]) {
  let [path, line, labels] = [[], [], []];
  const canvas = { width: 300, height: 100, getContext: () => ctx };
  const methods = {
    canvas,
    measureText: () => ({ width: 10 }),
    clearRect: () => (labels = []),
    fillText: (text) => labels.push(text),
    beginPath: () => (path = []),
    moveTo: (x, y) => path.push([x, y]),
    lineTo: (x, y) => path.push([x, y]),
    stroke: () => (line = path.length > 2 ? path : line),
  };
  const ctx = new Proxy(methods, { get: (own, key) => own[key] ?? (() => {}) });
  const chart = new PanelChart(canvas as never);
  for (const { own, from = 1, to = 10 } of stages) {
    chart.draw({
      panel: { stacked: false, limits: [], max: null },
      traces: [{ label: 'TPS', colour: '#0072b2', muted: false, own }],
      axis: { warmup: 0, from, to, marks: [] },
      palette: paletteFor(false),
      width: 300,
      height: 100,
    } as never);
  }
  const last = { line, labels };
  chart.destroy();
  return last;
}

test.each([
  ['stays under its peak', [100, 90, 80, 70, 60]],
  ['passes its peak', [100, 90, 80, 70, 900]],
  ['rises under a spike that is out of view', [1000, 90, 80, 70, 500]],
])('a growing line that %s is drawn as a whole one would be', (_, values) => {
  const points = values.map((value, at) => [at + 0.5, value]);
  const whole = lastDrawn([{ own: points }]);
  expect(whole.line).toHaveLength(5);
  expect(lastDrawn([3, 4, 5].map((count) => ({ own: points.slice(0, count) })))).toEqual(whole);
});

test('a zoom gives both axes the labels of what is then in view', () => {
  const own = Array.from({ length: 60 }, (_, at) => [at, at === 5 ? 900 : 30 + (at % 7)]);
  const zoomed = lastDrawn([
    { own, from: 0, to: 60 },
    { own, from: 20, to: 40 },
  ]);
  expect(zoomed).toEqual(lastDrawn([{ own, from: 20, to: 40 }]));
  expect(zoomed.labels).toEqual(expect.arrayContaining(['0:20', '0:40', '40']));
  expect(zoomed.labels).not.toContain('1k');
});

import { expect, test } from 'vitest';
import { paletteFor } from './palette';
import { PanelChart } from './panel';

/** Draws a line after each of these has grown, and gives the last one's corners as pixels. */
function lastLine(stages: number[][][]) {
  let [path, line] = [[], []];
  const canvas = { width: 300, height: 100, getContext: () => ctx };
  const methods = {
    canvas,
    measureText: () => ({ width: 10 }),
    beginPath: () => (path = []),
    lineTo: (x, y) => path.push([x, y]),
    stroke: () => (line = path.length > 1 ? path : line),
  };
  const ctx = new Proxy(methods, { get: (own, key) => own[key] ?? (() => {}) });
  const chart = new PanelChart(canvas as never);
  for (const own of stages) {
    chart.draw({
      panel: { stacked: false, limits: [], max: null },
      traces: [{ label: 'TPS', colour: '#0072b2', muted: false, own }],
      axis: { warmup: 0, from: 1, to: 10, marks: [] },
      palette: paletteFor(false),
      width: 300,
      height: 100,
    } as never);
  }
  chart.destroy();
  return line;
}

test.each([
  ['stays under its peak', [100, 90, 80, 70, 60]],
  ['passes its peak', [100, 90, 80, 70, 900]],
  ['rises under a spike that is out of view', [1000, 90, 80, 70, 500]],
])('a growing line that %s is drawn as a whole one would be', (_, values) => {
  const points = values.map((value, at) => [at + 0.5, value]);
  const whole = lastLine([points]);
  expect(whole).toHaveLength(5);
  expect(lastLine([points.slice(0, 3), points.slice(0, 4), points])).toEqual(whole);
});

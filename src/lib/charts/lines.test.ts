import { expect, test } from 'vitest';
import { drawLines } from './lines';

const stroke = (colour, values, overlaid = false) => ({
  trace: { label: colour, colour, muted: false },
  overlaid,
  points: values.map((value, at) => [at, value]),
});

/** What is painted in turn, on a plot whose pixels are its values. */
function painted(drawn, stacked = false) {
  const all = [];
  let path = [];
  const methods = {
    beginPath: () => (path = []),
    moveTo: (x, y) => path.push(`M${x},${y}`),
    lineTo: (x, y) => path.push(`${x},${y}`),
    arc: (x, y) => path.push(`dot ${x},${y}`),
    fill: () => all.push(`fill ${path.join(' ')}`),
    stroke: () => all.push(`stroke ${path.join(' ')}`),
  };
  const ctx = new Proxy(methods, { get: (own, key) => own[key] ?? (() => {}) });
  const scale = { getPixelForValue: (value) => value };
  const chartArea = { left: 0, right: 9, top: 0, bottom: 0 };
  drawLines({ ctx, chartArea, scales: { x: scale, y: scale } } as never, drawn, stacked);
  return all;
}

test('neither a line nor the tint under it crosses a gap', () => {
  expect(painted([stroke('#0072b2', [5, 6, null, 7, 8])])).toEqual([
    'fill M0,5 1,6 1,0 0,0 M3,7 4,8 4,0 3,0',
    'stroke M0,5 1,6 M3,7 4,8',
  ]);
});

test('a second between two gaps is a dot, unless it is above the plot', () => {
  expect(painted([stroke('#0072b2', [null, -6, null])]).join()).not.toContain('dot');
  expect(painted([stroke('#0072b2', [null, 6, null, 7, 8])])).toContain('fill dot 1,6');
});

test('each layer of a stack reaches down to the one below, and an overlaid top lies over all', () => {
  const drawn = [
    stroke('#0072b2', [1, 2, null, 3, 4]),
    stroke('#009e73', [5, 6, null, 7, 8]),
    stroke('#000000', [9, 9, 9, 9, 9], true),
  ];
  expect(painted(drawn, true)).toEqual([
    'fill M0,5 1,6 1,2 0,1 M3,7 4,8 4,4 3,3',
    'fill M0,1 1,2 1,0 0,0 M3,3 4,4 4,0 3,0',
    'stroke M0,9 1,9 2,9 3,9 4,9',
  ]);
});

import { expect, test } from 'vitest';
import { RasterBrush } from './raster';

const piece = (...pairs) => pairs.map(([x, y]) => ({ x, y }));
const level = (y, from = 0, to = 8) => piece([from, y], [to, y]);

function painted(paint, { width = 8, height = 8, left = 0, top = 0, ratio = 1 } = {}) {
  const data = new Uint8ClampedArray(4 * width * height);
  paint(new RasterBrush({ width, height, data }, { left, top, ratio }));
  const at = (x, y) => [...data.subarray(4 * (y * width + x)).slice(0, 4)];
  const column = (x) => Array.from({ length: height }, (_, y) => at(x, y)[3]);
  const area = data.reduce((sum, byte, place) => sum + (place % 4 === 3 ? byte / 255 : 0), 0);
  return { at, column, area };
}

test('a level line covers its rows by their shares, in its own colour', () => {
  const { at, column } = painted((brush) => brush.stroke([level(3.5)], 1.5, '#0072b2'));
  expect(column(0)).toEqual([0, 0, 64, 255, 64, 0, 0, 0]);
  expect(column(7)).toEqual(column(0));
  expect(at(4, 2)).toEqual([0x00, 0x72, 0xb2, 64]);
});

test.each([0, 0.3, 1, -4, 1000])('a line with the slope %d is as wide as any other', (slope) => {
  const across = 20 / Math.hypot(1, slope);
  const line = piece([5.1, 25], [5.1 + across, 25 + slope * across]);
  const size = { width: 30, height: 50 };
  const { area } = painted((brush) => brush.stroke([line], 1.5, '#000000'), size);
  expect(area).toBeCloseTo(1.5 * 20, 0);
});

test('a spike far narrower than a pixel is seen at its whole height, wherever it falls', () => {
  for (let x = 4; x < 5; x += 1 / 64) {
    const spike = piece([0, 7], [x - 0.005, 7], [x, 1], [x + 0.005, 7], [8, 7]);
    const { column } = painted((brush) => brush.stroke([spike], 1.5, '#000000'));
    expect(column(4).slice(0, 2)).toEqual([0, expect.toSatisfy((alpha) => alpha >= 191)]);
  }
});

test('a gap is not bridged, however narrow', () => {
  const pieces = [piece([0, 1], [3, 1], [4.2, 1.2]), piece([4.21, 6.8], [5, 7], [8, 7])];
  const { column } = painted((brush) => brush.stroke(pieces, 1.5, '#000000'));
  expect(column(4).slice(3, 5)).toEqual([0, 0]);
});

test('a fill has the area between its edges, and none in a gap', () => {
  const upper = [piece([0, 6], [1.3, 0.5], [3, 6]), level(2, 5, 8)];
  const lower = [level(6, 0, 3), level(4, 5, 8)];
  const { area, column } = painted((brush) => brush.fill(upper, lower, '#000000'));
  expect(area).toBeCloseTo((3 * 5.5) / 2 + 3 * 2, 1);
  expect(column(4)).toEqual(Array(8).fill(0));
});

test('a faded colour lets what is under it show', () => {
  const { at } = painted((brush) => {
    brush.fill([level(0)], [level(4)], '#ff0000');
    brush.fill([level(2)], [level(6)], '#0000ff33');
  });
  expect([at(0, 1), at(0, 3), at(0, 5)]).toEqual([
    [255, 0, 0, 255],
    [204, 0, 51, 255],
    [0, 0, 255, 51],
  ]);
});

test('what lies beyond the picture is cut off, and comes back at no other edge', () => {
  const { column, area } = painted((brush) => {
    brush.fill([level(-900, -500, 2)], [level(900, -500, 2)], '#000000');
    brush.stroke([level(4, 7, 500), level(-3), level(11)], 2, '#000000');
  });
  expect(column(1)).toEqual(Array(8).fill(255));
  expect(area).toBe(2 * 8 + 2);
});

test('on a fine screen a point is several pixels, counted from the corner of the canvas', () => {
  const paint = (brush) => brush.stroke([level(12, 21, 22)], 1, '#000000');
  const { column, area } = painted(paint, { left: 40, top: 20, ratio: 2 });
  expect(column(2)).toEqual([0, 0, 0, 255, 255, 0, 0, 0]);
  expect(area).toBe(4);
});

test('the layers of a stack meet, and share their gap, at a ratio that is no whole number', () => {
  const edge = (y) => [level(y, 0, 1.6), level(y, 4, 6.4)];
  const { at, column } = painted(
    (brush) => {
      brush.fill(edge(1.6), edge(4), '#ff0000');
      brush.fill(edge(4), edge(6.4), '#0000ff');
    },
    { ratio: 1.25 },
  );
  expect([column(1), column(2), column(4), column(5)].map(String)).toEqual([
    '0,0,255,255,255,255,255,255',
    '0,0,0,0,0,0,0,0',
    '0,0,0,0,0,0,0,0',
    '0,0,255,255,255,255,255,255',
  ]);
  expect([at(5, 4), at(5, 5)].map(String)).toEqual(['255,0,0,255', '0,0,255,255']);
});

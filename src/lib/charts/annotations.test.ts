import { expect, test, vi } from 'vitest';
import { drawBands } from './annotations';
import { paletteFor } from './palette';
import type { Chart } from './setup';

/** What is filled and written on a plot 100 high, where a second is 10 wide. */
function drawn(warmup: number, from: number, to: number, marks = []) {
  const [fillRect, fillText, measureText] = [vi.fn(), vi.fn(), () => ({ width: 40 })];
  const chart = {
    ctx: { fillRect, fillText, measureText, save() {}, restore() {} },
    chartArea: { top: 0, height: 100, width: 10 * (to - from) },
    scales: { x: { getPixelForValue: (second: number) => 10 * (second - from) } },
  };
  drawBands(chart as unknown as Chart, { warmup, from, to, marks }, paletteFor(false), true);
  return [fillRect.mock.calls, fillText.mock.calls.map(([text]) => text as string)];
}

test('the warm-up is shaded and named, as far as it is in view', () => {
  expect(drawn(10, 0, 70)).toEqual([[[0, 0, 100, 100]], ['warm-up']]);
  expect(drawn(10, 8, 70)).toEqual([[[0, 0, 20, 100]], []]);
  expect(drawn(10, 20, 70)).toEqual([[], []]);
  expect(drawn(0, 0, 70)).toEqual([[], []]);
});

test('checkpoints that share a pixel are shaded once', () => {
  const marks = [5, 1, 1.1, 1.2].map((at) => ({
    kind: 'checkpoint',
    from_seconds: at,
    to_seconds: at + 0.05,
  }));
  const shades = drawn(0, 0, 70, marks)[0].filter(([, top]) => top === 0);
  expect(shades.map(([left, , width]) => [left, +width.toFixed(1)])).toEqual([
    [10, 3.5],
    [50, 1.5],
  ]);
});

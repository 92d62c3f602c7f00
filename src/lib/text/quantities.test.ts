import { expect, test } from 'vitest';
import { amount, clock, compact, count, diskSize, duration } from './quantities';

test('what was not measured is a dash, and zero is zero', () => {
  expect([amount, compact, count, diskSize].map((text) => text(null))).toEqual([
    '–',
    '–',
    '–',
    '–',
  ]);
  expect([amount, compact, count, diskSize].map((text) => text(0))).toEqual(['0', '0', '0', '0 B']);
});

test('a small value never rounds to zero', () => {
  expect([0.00042, 8.1, 12345.6].map(amount)).toEqual(['0.000420', '8.10', '12,346']);
  expect([0.00042, 0.042, 12345.6].map(compact)).toEqual(['<0.001', '0.042', '12.3k']);
});

test('lengths of time carry over into the next unit', () => {
  expect([59.6, 270, 7199].map(duration)).toEqual(['1 min', '4 min 30 s', '2 h']);
  expect([5, 750, 3600].map(clock)).toEqual(['0:05', '12:30', '1:00:00']);
});

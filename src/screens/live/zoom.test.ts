import { expect, test } from 'vitest';
import { fitted, moved, scaled } from './zoom';

test('a zoom stays inside the run, and is never shorter than two seconds', () => {
  expect(fitted({ from: 55, to: 75 }, 60)).toEqual({ from: 40, to: 60 });
  expect(fitted({ from: -5, to: 5 }, 60)).toEqual({ from: 0, to: 10 });
  expect(fitted({ from: 60, to: 60 }, 60)).toEqual({ from: 58, to: 60 });
});

test('zooming out far enough is no zoom', () => {
  expect(fitted(scaled({ from: 0, to: 40 }, 2), 60)).toBeUndefined();
});

test('zooming keeps the second under the cursor in its place', () => {
  expect(scaled({ from: 0, to: 40 }, 0.5, 10)).toEqual({ from: 5, to: 25 });
});

test('the shortest zoom still moves', () => {
  expect(moved({ from: 4, to: 6 }, -1)).toEqual({ from: 3, to: 5 });
});

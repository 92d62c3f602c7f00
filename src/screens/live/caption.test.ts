import { expect, test } from 'vitest';
import { merged } from './caption';

test('an image says once what is true of both runs, and whose the rest is', () => {
  expect(merged(['4 cores.', 'fsync=off.'], ['4 cores.', 'fsync=on.'])).toEqual([
    '4 cores.',
    'Solid: fsync=off.',
    'Dashed: fsync=on.',
  ]);
});

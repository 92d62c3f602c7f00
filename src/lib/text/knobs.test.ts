import { expect, test } from 'vitest';
import { describeDomain } from './knobs';

test.each([
  [16, 1073741823, '8kB', '128kB to 8TB · unit 8kB'],
  [30, 86400, 's', '30s to 1d · unit s'],
  [-1, 100, 'ms', '-1 to 100ms · unit ms'],
  [0, 1.79769e308, null, 'from 0'],
  [1, 262143, null, '1 to 262,143'],
  [null, 64, 'cores', 'up to 64 · unit cores'],
  [null, null, null, ''],
])('from %d to %d of %s reads %j', (min, max, unit, text) => {
  expect(describeDomain({ unit, domain: { type: 'number', min, max } })).toBe(text);
});

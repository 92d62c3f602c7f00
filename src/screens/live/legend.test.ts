import { expect, test } from 'vitest';
import { listed } from './legend';

const disks = Object.entries({
  'sda read': 0,
  'sda write': 0,
  'sdb read': 0,
  'sdb write': 1,
  'sdc (data) read': 0,
  'sdc (data) write': 90,
}).map(([label, value]) => ({ label, own: [[1, value]] }));

test('a short legend keeps the busiest lines, in their order', () => {
  const labels = listed(disks, 260).map(({ label }) => label);
  expect(labels.length).toBeLessThan(disks.length);
  expect(labels.slice(-2)).toEqual(['sdb write', 'sdc (data) write']);
  expect(listed(disks, 900)).toEqual(disks);
});

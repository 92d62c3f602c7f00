import { expect, test } from 'vitest';
import { placement } from './nodes';

test('each machine is named with the roles on it', () => {
  const standby = { machine: 'db1', role: 'standby' };
  const nodes = [{ machine: 'db1', role: 'primary' }, standby, standby, { machine: 'db2' }];
  expect(placement(['db1', 'db2'], nodes)).toBe('db1 (primary, 2 × standby), db2');
  expect(placement(['db1'], nodes.slice(0, 1))).toBe('db1');
});

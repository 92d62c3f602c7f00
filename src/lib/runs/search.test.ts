import { expect, test } from 'vitest';
import { searchSessions } from './search';

const base = {
  status: 'ok',
  notes: '',
  tags: [],
  contenders: [],
  workloads: [],
  unsafe_contenders: [],
};
const sessions = [
  { ...base, session: 'a1', name: '只写负载', tags: ['NVMe'], contenders: ['PostgreSQL'] },
  { ...base, session: 'b2', name: 'Reads', notes: 'on NVMe (50%)', unsafe_contenders: ['Fast'] },
];

test.each([
  ['', 'a1 b2'],
  ['nvme postgres', 'a1'],
  ['ＮＶＭＥ　只写', 'a1'],
  ['(50%', 'b2'],
  ['b2', 'b2'],
  ['unsafe', 'b2'],
  ['sata', ''],
])('searching for %j finds %j', (query, found) => {
  const ids = searchSessions(sessions, query).map(({ session }) => session);
  expect(ids.join(' ')).toBe(found);
});

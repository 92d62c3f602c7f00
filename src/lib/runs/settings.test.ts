import { expect, test } from 'vitest';
import { settingsGroups, settingsRows } from './settings';

const run = (contender, clients, settings, target = 'pg') => ({
  contender,
  clients,
  target,
  tuning: settings && { settings },
});
const nodes = [
  { name: 'pg primary', role: 'primary' },
  { name: 'pg standby', role: 'standby' },
];
const report = {
  targets: {
    pg: { engine_name: 'PostgreSQL', nodes },
    maria: { engine_name: 'MariaDB', nodes: [] },
  },
  settings: {
    plain: { fsync: 'on', jit: 'on' },
    fast: { fsync: 'off', jit: 'on', extra: '' },
  },
  runs: [
    run('Plain', 1, { 'pg standby': 'plain', 'pg primary': 'plain' }),
    run('Plain', 2, { 'pg primary': 'plain' }),
    run('Fast', 1, { 'pg primary': 'fast' }),
    run('Maria', 1, { maria: 'plain' }, 'maria'),
    run('Maria', 2, { maria: 'fast' }, 'maria'),
    run('Pending', 1, null),
  ],
};
const outline = ({ title, columns }) => [
  title,
  ...columns.map((c) => `${c.contender} ${c.detail}`.trim()),
];

test('like is compared with like, and a change between runs gets its own column', () => {
  expect(settingsGroups(report).map(outline)).toEqual([
    ['PostgreSQL', 'Plain', 'Fast'],
    ['MariaDB', 'Maria run 4', 'Maria run 5'],
    ['PostgreSQL standby', 'Plain'],
  ]);
  expect(outline(settingsGroups(report, report.runs[2])[0])).toEqual([
    'PostgreSQL',
    'Fast',
    'Plain',
  ]);
});

test('a setting differs if its value does, or if one side lacks it', () => {
  const [{ columns }] = settingsGroups(report);
  const names = (rows) => rows.map(({ name }) => name);
  expect(names(settingsRows(columns, '').filter(({ differs }) => differs))).toEqual([
    'extra',
    'fsync',
  ]);
  expect(names(settingsRows(columns, 'SYNC off'))).toEqual(['fsync']);
});

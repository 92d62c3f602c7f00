import { expect, test } from 'vitest';
import { acrossNodes, needsConsent, stretches } from './changes';

test.each([
  [[], null, false],
  [['connection'], 0, false],
  [['connection', 'server'], 0, true],
  [['machine'], 0, true],
  [[], 2, true],
])('changes of scope %j with %j restarts need consent: %j', (scopes, restarts, needed) => {
  const plan = { changes: scopes.map((scope) => ({ scope })), targets: [{ restarts }] };
  expect(needsConsent(plan)).toBe(needed);
});

test('nodes share a line only if their old values are the same too', () => {
  const change = (on, from) => ({ name: 'work_mem', on, from, to: '8MB' });
  expect(acrossNodes([change('a', '4MB'), change('b', '1MB'), change('c', '4MB')])).toEqual([
    change('a, c', '4MB'),
    change('b', '1MB'),
  ]);
});

test('the order joins only runs that follow one another', () => {
  const cells = ['A1', 'A4', 'B1', 'A8'].map(([contender, clients]) => ({
    contender,
    clients: Number(clients),
  }));
  expect(
    stretches(cells).map(({ first, cell, clients }) => [first, cell.contender, clients]),
  ).toEqual([
    [1, 'A', [1, 4]],
    [3, 'B', [1]],
    [4, 'A', [8]],
  ]);
});

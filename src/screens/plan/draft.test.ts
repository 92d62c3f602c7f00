import { expect, test } from 'vitest';
import { addWorkload, cellsOf, changeKind, isShown } from './draft';
import { faultAt, pointerStep } from './fault';

const option = (name, more = {}) => ({ name, advanced: false, only_when: null, ...more });
const pareto = option('pareto_h', { advanced: true, only_when: ['distribution', 'pareto'] });
const insert = {
  kind: 'oltp_insert',
  options: [option('rows'), option('distribution', { default: 'uniform' }), pareto],
};

test('changing the kind drops only the options that the new kind lacks', () => {
  const entry = { kind: 'oltp_read_only', name: '读', rows: 5, range_size: 9, clients: [1, 2] };
  changeKind(entry, insert);
  expect(entry).toEqual({ kind: 'oltp_insert', name: '读', rows: 5, clients: [1, 2] });
});

test('a second entry of a kind gets its own name and the same dataset', () => {
  const draft = { workloads: [{ kind: 'oltp_insert', rows: 5, pareto_h: 0.1 }] };
  addWorkload(draft, [insert]);
  expect(draft.workloads[1]).toEqual({ kind: 'oltp_insert', name: 'oltp_insert 2', rows: 5 });
});

test('a dependent option is shown while it has an effect or a value', () => {
  expect(isShown(pareto, {}, insert)).toBe(false);
  expect(isShown(pareto, { distribution: ['uniform', 'pareto'] }, insert)).toBe(true);
  expect(isShown(pareto, { pareto_h: 0.1 }, insert)).toBe(true);
});

test('a contender has its swept cells, and not those of one with a longer name', () => {
  const contenders = [{ name: 'PG' }, { name: 'PG (tuned)' }, { name: 'PG 2' }];
  const cells = ['PG (jit=on)', 'PG (tuned)', 'PG 2'].map((contender) => ({ contender }));
  expect(contenders.map((each) => cellsOf(each, { contenders }, cells))).toEqual(
    cells.map((cell) => [cell]),
  );
});

test('a problem marks its own input and not one with a similar pointer', () => {
  const problem = { field: '/contenders/10/knobs/a~1b/2', message: 'No.', advice: 'Mend it.' };
  expect(faultAt(problem, `/contenders/10/knobs${pointerStep('a/b')}`)).toBe('No. Mend it.');
  expect(faultAt(problem, '/contenders/1')).toBeUndefined();
  expect(faultAt({ ...problem, field: null }, '/name')).toBeUndefined();
});

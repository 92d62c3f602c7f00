import { beforeEach, expect, test, vi } from 'vitest';
import { call } from '$lib/backend/call';
import { Undo } from './undo.svelte';

vi.mock('$lib/backend/call', () => ({ call: vi.fn(), asProblem: (error) => error }));

const [one, two] = [{ id: 1 }, { id: 2 }];
const commands = () => call.mock.calls.map(([command]) => command);

beforeEach(() => void call.mockReset());

test('no server is touched when nothing is left', async () => {
  call.mockResolvedValue([]);
  await new Undo().restore();
  expect(commands()).toEqual(['leftovers']);
});

test('passes follow one another, and what each put back adds up', async () => {
  const replies = [
    [one, two],
    { restored: [one], left: [two] },
    [two],
    { restored: [two], left: [] },
  ];
  call.mockImplementation(async () => replies.shift());
  const undo = new Undo();
  await Promise.all([undo.restore(), undo.restore()]);
  expect(commands()).toEqual(['leftovers', 'restore', 'leftovers', 'restore']);
  expect([undo.restored, undo.left]).toEqual([[one, two], []]);
});

test('what is left stays in view when putting it back fails', async () => {
  call.mockResolvedValueOnce([one]).mockRejectedValueOnce({ code: 'storage' });
  const undo = new Undo();
  await undo.restore();
  expect([undo.left, undo.problem, undo.restoring]).toEqual([[one], { code: 'storage' }, false]);
});

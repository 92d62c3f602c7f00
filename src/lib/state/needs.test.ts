import { expect, test, vi } from 'vitest';
import { needs } from './needs.svelte';

const lacking = (type) => ({ code: 'authentication', advice: null, need: type && { type } });
const question = () => vi.waitUntil(() => needs.waiting[0], { timeout: 30_000 });

test('a request is repeated after each thing that it needs is supplied', async () => {
  const request = vi
    .fn(async () => 'done')
    .mockRejectedValueOnce(lacking('host_key'))
    .mockRejectedValueOnce(lacking('secret'));
  const outcome = needs.meet(request);
  for (const type of ['host_key', 'secret']) {
    const { need, answer } = await question();
    expect(need.type).toBe(type);
    answer(true);
  }
  expect(await outcome).toBe('done');
});

test('cancelling the prompt gives the problem back', async () => {
  const outcome = needs.meet(() => Promise.reject(lacking('secret')));
  (await question()).answer(false);
  await expect(outcome).rejects.toEqual(lacking('secret'));
});

test('a problem that needs nothing is not asked about', async () => {
  await expect(needs.meet(() => Promise.reject(lacking(null)))).rejects.toEqual(lacking(null));
  expect(needs.waiting).toEqual([]);
});

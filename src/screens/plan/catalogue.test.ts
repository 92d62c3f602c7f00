import { expect, test, vi } from 'vitest';
import { KnobCatalogue } from './catalogue.svelte';

test('a knob that an earlier reply held is not asked for again', async () => {
  const request = vi.fn(async () => [{ name: 'work_mem' }, { name: 'TimeZone' }]);
  const catalogue = new KnobCatalogue(request);
  await Promise.all(['work_mem', 'timezone', ''].map((name) => catalogue.lookUp(name)));
  expect(request).toHaveBeenCalledTimes(1);
  expect(catalogue.get(' timezone')).toEqual({ name: 'TimeZone' });
});

test('a server that does not answer is left alone until a search reaches it', async () => {
  const request = vi.fn(async (name) => [{ name }]).mockRejectedValueOnce({ code: 'unreachable' });
  const catalogue = new KnobCatalogue(request);
  await Promise.all(['a', 'b'].map((name) => catalogue.lookUp(name)));
  await catalogue.search('c');
  await catalogue.lookUp('d');
  expect(request.mock.calls.flat()).toEqual(['a', 'c', 'd']);
});

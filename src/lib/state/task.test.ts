import { expect, test } from 'vitest';
import { Task } from './task.svelte';

test('a slow answer to an old request never replaces a newer one', async () => {
  const task = new Task();
  let answerLate;
  const old = task.run(() => new Promise((resolve) => (answerLate = resolve)));
  await task.run(async () => 'new');
  answerLate('old');
  expect(await old).toBe(false);
  expect(task.value).toBe('new');
});

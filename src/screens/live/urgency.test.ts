import { expect, test } from 'vitest';
import { urgently } from './urgency';

const aMoment = () => new Promise((resolve) => setTimeout(resolve));

test.each(['resolve', 'reject'])('an answer waits for a slower one to %s', async (outcome) => {
  const given = [];
  const settle = {};
  const slow = new Promise((resolve, reject) => Object.assign(settle, { resolve, reject }));
  const note = (answer) => given.push(answer);
  urgently(async () => 'quick').then(note);
  urgently(() => slow).then(note, note);
  await aMoment();
  expect(given).toEqual([]);
  settle[outcome]('slow');
  await aMoment();
  expect(given.toSorted()).toEqual(['quick', 'slow']);
});

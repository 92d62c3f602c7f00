import { render } from 'svelte/server';
import { expect, test } from 'vitest';
import Findings from './Findings.svelte';

function shown(kinds: string[]) {
  const findings = kinds.map((kind, at) => ({ kind, message: `#${at}.`, panel: null }));
  const { body } = render(Findings, { props: { findings } });
  return [body.match(/#\d+\./g).join(''), /Show all \d+/.exec(body)?.[0]];
}

test('findings past the fifth are folded, but never a different answer', () => {
  expect(shown(Array(5).fill('knee'))).toEqual(['#0.#1.#2.#3.#4.', undefined]);
  expect(shown([...Array(7).fill('knee'), 'different_answers'])).toEqual([
    '#0.#1.#2.#3.#4.#7.',
    'Show all 8',
  ]);
});

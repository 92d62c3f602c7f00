import fc from 'fast-check';
import { expect, test } from 'vitest';
import { wrap } from './wrap';

const letters = (text) => [...text].length;

test('English breaks between words', () => {
  expect(wrap('rare  checkpoints help', 16, letters)).toEqual(['rare checkpoints', 'help']);
});

test('Chinese breaks between characters, but never before a comma', () => {
  expect(wrap('只写负载，调优前后', 4, letters)).toEqual(['只写负', '载，调优', '前后']);
});

test('every line fits and no character is lost', () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab _写（），\n😀'), size: 'medium' });
  fc.assert(
    fc.property(text, fc.integer({ min: 1, max: 30 }), (words, width) => {
      const lines = wrap(words, width, letters);
      expect(Math.max(0, ...lines.map(letters))).toBeLessThanOrEqual(width);
      expect(lines.join('').replaceAll(' ', '')).toBe(words.replace(/\s/g, ''));
    }),
    { seed: 1, numRuns: 500 },
  );
});

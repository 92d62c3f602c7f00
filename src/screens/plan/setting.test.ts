import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatSetting, parseSetting } from './setting';

test.each([
  ['', undefined],
  [' , ', undefined],
  ['16', 16],
  ['1, 4, 16', [1, 4, 16]],
  ['1 4 16', [1, 4, 16]],
  ['1,128,256', [1, 128, 256]],
  ['1，4、16', [1, 4, 16]],
  ['1, 4,', [1, 4]],
  ['0.2', 0.2],
  ['1e6', 1_000_000],
  ['on, off', ['on', 'off']],
  ['true', true],
  ['1h 30m', '1h 30m'],
  ['"ANSI,STRICT_ALL_TABLES", 8MB', ['ANSI,STRICT_ALL_TABLES', '8MB']],
  ['""', ''],
])('%j reads as %j', (text, setting) => {
  expect(parseSetting(text)).toEqual(setting);
});

test('a number with thousands separators is one value, not a sweep', () => {
  expect(['100,000', '1 000 000', '2_500_000'].map(parseSetting)).toEqual([1e5, 1e6, 2.5e6]);
});

test('an ambiguous list of such numbers keeps a part that the backend will refuse', () => {
  expect(parseSetting('10,000, 20,000')).toContain('000');
});

test('a number too large to be exact stays text', () => {
  expect(parseSetting('18446744073709551615')).toBe('18446744073709551615');
});

test('any setting reads back from its own text', () => {
  const unit = fc.constantFrom(...'01 ,，"\\e.-_a页', 'true');
  const scalar = fc.oneof(fc.boolean(), fc.integer(), fc.string({ unit }), fc.string());
  const setting = fc.oneof(scalar, fc.array(scalar, { minLength: 2 }));
  fc.assert(
    fc.property(setting, (value) => {
      expect(parseSetting(formatSetting(value))).toEqual(value);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { knobRow, likelyReading, parseKnob, splitRole } from './knob';
import { overruled, settingsOf } from './rows';

const typed = (text, takesText) => parseKnob(text, likelyReading(text, takesText));

test.each([
  ['20GB', '20GB'],
  ['8G, 5min, 16', ['8G', '5min', 16]],
  ['100,000', 100_000],
  ['1.10', '1.10'],
  ['4096 87380 6291456', '4096 87380 6291456'],
  ['ANY 1 (a, b)', 'ANY 1 (a, b)'],
  ['ANY 1 (a, b), ""', ['ANY 1 (a, b)', '']],
  ['"ANSI,STRICT_ALL_TABLES"', 'ANSI,STRICT_ALL_TABLES'],
  ['', undefined],
])('%j reads as %j without the catalogue', (text, setting) => {
  expect(typed(text, false)).toEqual(setting);
});

test.each([
  ['ANSI,STRICT_ALL_TABLES', 'ANSI,STRICT_ALL_TABLES'],
  ['"$user", public', '"$user", public'],
  ['"a, b", "c"', ['a, b', 'c']],
])('%j reads as %j for a knob that takes text', (text, setting) => {
  expect(typed(text, true)).toEqual(setting);
});

test('any knob reads back from its own row', () => {
  const unit = fc.constantFrom(...'01 ,，"\\()$;\n.a页', 'true');
  const scalar = fc.oneof(fc.boolean(), fc.integer(), fc.string({ unit }), fc.string());
  fc.assert(
    fc.property(fc.oneof(scalar, fc.array(scalar, { minLength: 2 })), (setting) => {
      const { text, reading } = knobRow('name', setting);
      expect(text).not.toContain('\n');
      expect(parseKnob(text, reading ?? 'sweep')).toEqual(setting);
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test('a role is what comes before the first colon', () => {
  expect(splitRole('standby:work_mem')).toEqual({ role: 'standby', name: 'work_mem' });
  expect(splitRole('vm.swappiness')).toEqual({ role: '', name: 'vm.swappiness' });
});

test('an empty row is left out, a half-filled one is not, and the last of a name counts', () => {
  const rows = [
    knobRow('jit', 'on'),
    knobRow('jit ', 'off'),
    { key: 'a', text: '' },
    { key: '', text: '' },
  ];
  expect(settingsOf(rows)).toEqual({ jit: 'off', a: [] });
  expect(rows.map((row) => !!overruled(rows, row))).toEqual([true, false, false, false]);
});

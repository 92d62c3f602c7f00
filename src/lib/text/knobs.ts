import type { KnobInfo } from '$lib/backend/types';

const digits = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 4, useGrouping: false });
const plain = new Intl.NumberFormat('en-US', { maximumFractionDigits: 6 });
const alternatives = new Intl.ListFormat('en-GB', { type: 'disjunction' });
const LADDERS: Record<string, number>[] = [
  { B: 1, kB: 2 ** 10, MB: 2 ** 20, GB: 2 ** 30, TB: 2 ** 40 },
  { us: 1, ms: 1e3, s: 1e6, min: 6e7, h: 3.6e9, d: 8.64e10 },
];
/** A bound beyond this is only the largest number that the server can hold. */
const ENDLESS = 2 ** 53;

/** `count` of a unit such as "8kB", the way that it can be typed: "128MB". */
function spell(count: number, unit: string | null): string {
  const [, times, name = ''] = /^(\d*)(.*)$/.exec(unit ?? '') ?? [];
  const ladder = LADDERS.find((steps) => name in steps);
  if (!ladder || count <= 0) return plain.format(count);
  const amount = count * Number(times || 1) * (ladder[name] ?? 1);
  const [step, size] = Object.entries(ladder).findLast(([, size]) => size <= amount) ?? [name, 1];
  return digits.format(amount / size) + step;
}

/** The values that a knob takes, or nothing where the server does not tell. */
export function describeDomain({ domain, unit }: KnobInfo): string {
  if (domain.type === 'flag') return 'on or off';
  if (domain.type === 'choice') return alternatives.format(domain.choices);
  if (domain.type === 'text') return '';
  const [min, max] = [domain.min, domain.max].map((bound) =>
    bound === null || Math.abs(bound) >= ENDLESS ? undefined : spell(bound, unit),
  );
  const range = min && max ? `${min} to ${max}` : min ? `from ${min}` : max && `up to ${max}`;
  return [range, unit && `unit ${unit}`].filter(Boolean).join(' · ');
}

export const describeRefusal = ({ refusal }: KnobInfo): string | undefined =>
  refusal ? `Cannot be set: ${refusal.replace(/\.$/, '')}.` : undefined;

/** Tells an empty value from one that is not known. */
export const knobText = (value: string | null | undefined): string =>
  value === '' ? '(empty)' : (value ?? '–');

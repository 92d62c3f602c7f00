// Settings as people type them. A list is a sweep, and double quotes keep text as it is.
// Nothing is judged here: what makes no sense goes to the backend as text, which names the fault.

import type { Scalar, Setting } from '$lib/backend/types';

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;
const ITEM = /(?:"(?:[^"\\]|\\.)*"|[^,，、])+/g;
/** "100,000" is one number, because a list would never hold "000". */
export const THOUSANDS = /^[1-9]\d{0,2}(?=.*[, _]0)([, _]\d{3})+$/;

export function parseScalar(text: string): Scalar {
  if (text === 'true' || text === 'false') return text === 'true';
  if (NUMBER.test(text) && Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER) return Number(text);
  try {
    return text.startsWith('"') ? (JSON.parse(text) as string) : text;
  } catch {
    return text;
  }
}

export function parseSetting(typed: string): Setting | undefined {
  const text = typed.trim();
  if (THOUSANDS.test(text)) return Number(text.replace(/\D/g, ''));
  const items = /^[\d\s,]+$/.test(text) ? text.split(/[\s,]+/) : (text.match(ITEM) ?? []);
  const values = items
    .map((item) => item.trim())
    .filter(Boolean)
    .map(parseScalar);
  return values.length > 1 ? values : values[0];
}

/** For an option that is text, whose commas and spaces are its own: only `;` makes a sweep. */
export function parseTexts(typed: string): Setting | undefined {
  const values = typed
    .split(';')
    .map((item) => item.trim())
    .filter(Boolean);
  return values.length > 1 ? values : values[0];
}

function formatScalar(value: Scalar): string {
  if (typeof value !== 'string') return String(value);
  return !value.includes('"') && parseSetting(value) === value ? value : JSON.stringify(value);
}

export const valuesOf = (setting: Setting | undefined): Scalar[] =>
  setting === undefined ? [] : [setting].flat();

export const formatSetting = (setting: Setting | undefined): string =>
  valuesOf(setting).map(formatScalar).join(', ');

/** Beside a long label there is room only for the count. */
export function sweepLabel(setting: Setting | undefined, label = ''): string | undefined {
  const count = valuesOf(setting).length;
  if (count < 2) return undefined;
  return label.length > 10 ? `×${count}` : `sweep of ${count}`;
}

// Knobs as people type them. A comma makes a sweep, but many values hold commas of their own:
// sql_mode, DateStyle, synchronous_standby_names. A space never divides: see net.ipv4.tcp_rmem.

import type { Scalar, Setting } from '$lib/backend/types';
import type { Row } from './rows';
import { parseScalar, THOUSANDS, valuesOf } from './setting';

/** Up to the next comma that is outside double quotes and brackets. */
const ITEM = /(?:"(?:[^"\\]|\\.)*"|\([^()"]*\)|[^,，、])+/g;
const QUOTED = /^"(?:[^"\\]|\\.)*"$/;

/** How a list is taken. */
export type Reading = 'sweep' | 'whole';

export interface KnobRow extends Row {
  /** Once the user or a profile has settled it. */
  reading?: Reading;
  focused?: boolean;
}

function items(typed: string): string[] {
  const text = typed.trim();
  if (THOUSANDS.test(text) && !text.includes(' ')) return [text.replace(/\D/g, '')];
  return (text.match(ITEM) ?? []).map((item) => item.trim()).filter(Boolean);
}

/** A number stays text if it would come back in another spelling, as 1.10 would. */
function parseValue(text: string): Scalar {
  const value = parseScalar(text);
  return typeof value === 'number' && String(value) !== text ? text : value;
}

export const isList = (text: string): boolean => items(text).length > 1;

/** A knob that takes text gets the list whole, unless each part of it was put in quotes. */
export const likelyReading = (text: string, takesText: boolean): Reading =>
  takesText && !items(text).every((item) => QUOTED.test(item)) ? 'whole' : 'sweep';

export function parseKnob(text: string, reading: Reading): Setting | undefined {
  const values = items(text).map(parseValue);
  if (values.length <= 1) return values[0];
  return reading === 'whole' ? text.trim() : values;
}

export function knobRow(key: string, setting: Setting): KnobRow {
  const reading = Array.isArray(setting) ? 'sweep' : 'whole';
  const spell = (value: Scalar) => {
    // In a sweep, a stray quote or bracket would pair up with one in the next value.
    const bare = reading === 'whole' || !/["()]/.test(String(value));
    const exact = parseKnob(String(value), reading) === value && !/[\r\n]/.test(String(value));
    return typeof value !== 'string' || (bare && exact) ? String(value) : JSON.stringify(value);
  };
  const text = valuesOf(setting).map(spell).join(', ');
  return { key, text, setting, reading: isList(text) ? reading : undefined };
}

/** `standby:max_wal_size` is max_wal_size on the nodes whose role is `standby`. */
export function splitRole(key: string): { role: string; name: string } {
  const colon = key.indexOf(':');
  return colon < 1
    ? { role: '', name: key }
    : { role: key.slice(0, colon), name: key.slice(colon + 1) };
}

export const withRole = (role: string, name: string): string => (role ? `${role}:${name}` : name);

// A map of settings, while it is edited as rows.

import type { Setting } from '$lib/backend/types';

export interface Row {
  key: string;
  /** As it is typed. */
  text: string;
  /** Read anew only when the text is edited, so that an opened profile keeps its values. */
  setting?: Setting;
}

/** A half-filled row goes into the draft too, to be refused there rather than silently ignored. */
export function settingsOf(rows: Row[]): Record<string, Setting> | undefined {
  const filled = rows.filter(({ key, text }) => key.trim() || text.trim());
  if (!filled.length) return undefined;
  return Object.fromEntries(filled.map(({ key, setting }) => [key.trim(), setting ?? []]));
}

export function overruled(rows: { key: string }[], row: { key: string }): string | undefined {
  const key = row.key.trim();
  const last = rows.findLast((other) => other.key.trim() === key);
  return key && last !== row ? `${key} is set again below, so this value is not used.` : undefined;
}

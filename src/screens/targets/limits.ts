import type { RatedLimits } from '$lib/backend/types';
import { amount } from '$lib/text/quantities';

export const LIMITS = [
  { key: 'iops', label: 'Disk IOPS', unit: 'IOPS' },
  { key: 'disk_mb_per_second', label: 'Disk MB/s', unit: 'MB/s' },
  { key: 'link_mbit_per_second', label: 'Link Mbit/s', unit: 'Mbit/s' },
] as const;

export type TypedLimits = Partial<Record<keyof RatedLimits, string>>;

export const typedLimits = (limits?: RatedLimits): TypedLimits =>
  Object.fromEntries(LIMITS.map(({ key }) => [key, String(limits?.[key] ?? '')]));

/** Commas may only group thousands: "12,5" is not read as 125. */
function read(text = ''): number | undefined {
  const value = Number(text.replaceAll(',', ''));
  return /^(\d+|\d{1,3}(,\d{3})+)(\.\d+)?$/.test(text.trim()) && value > 0 ? value : undefined;
}

export const limitFault = (text = ''): string | undefined =>
  text.trim() && !read(text) ? 'Type a number above 0.' : undefined;

export function readLimits(typed: TypedLimits): RatedLimits | undefined {
  const given = LIMITS.map(({ key }) => [key, read(typed[key])]).filter(([, value]) => value);
  return given.length ? Object.fromEntries(given) : undefined;
}

export const describeLimits = (limits?: RatedLimits): string =>
  LIMITS.flatMap(({ key, unit }) => (limits?.[key] ? `${amount(limits[key])} ${unit}` : [])).join(
    ' · ',
  );

// Numbers as text. What was not measured is a dash, never a zero.

type Measured = number | null | undefined;

export const ABSENT = '–';

const whole = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });
const threeDigits = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 });
const padded = new Intl.NumberFormat('en-US', {
  minimumSignificantDigits: 3,
  maximumSignificantDigits: 3,
});
const shortened = new Intl.NumberFormat('en-US', {
  notation: 'compact',
  maximumSignificantDigits: 3,
});
const moments = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeStyle: 'short' });

export const count = (value: Measured): string => (value == null ? ABSENT : whole.format(value));

/** Three significant digits, or all whole ones: 0.0420, 8.10, 12,345. */
export function amount(value: Measured): string {
  if (value == null) return ABSENT;
  return value === 0 || Math.abs(value) >= 100 ? whole.format(value) : padded.format(value);
}

/** For tight places: 0.042, 950, 12.3k. */
export function compact(value: Measured): string {
  if (value == null) return ABSENT;
  if (value > 0 && value < 0.001) return '<0.001';
  return value < 1000 ? threeDigits.format(value) : shortened.format(value).replace('K', 'k');
}

export const percent = (value: Measured): string =>
  value == null ? ABSENT : `${value.toFixed(1)}%`;

export const counted = (value: number, noun: string): string =>
  `${count(value)} ${noun}${value === 1 ? '' : 's'}`;

function scaled(value: Measured, base: number, units: string[]): string {
  if (value == null) return ABSENT;
  const power = Math.max(
    0,
    units.findLastIndex((_, index) => value >= base ** index),
  );
  return `${threeDigits.format(value / base ** power)} ${units[power]}`;
}

/** Memory is sold in binary units, and disks in decimal ones. */
export const memorySize = (bytes: Measured): string =>
  scaled(bytes, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB']);

export const diskSize = (bytes: Measured): string =>
  scaled(bytes, 1000, ['B', 'kB', 'MB', 'GB', 'TB', 'PB']);

/** The two largest units: "45 s", "4 min 30 s", "2 h 5 min". */
export function duration(seconds: number): string {
  const total = Math.round(seconds);
  const pair = (units: number, large: string, small: string) =>
    `${Math.floor(units / 60)} ${large}` + (units % 60 ? ` ${units % 60} ${small}` : '');
  if (total < 60) return `${total} s`;
  return total < 3600 ? pair(total, 'min', 's') : pair(Math.round(total / 60), 'h', 'min');
}

/** For a time axis: 0:05, 12:30, 1:00:00. */
export function clock(seconds: number): string {
  const total = Math.round(seconds);
  const two = (value: number) => String(value % 60).padStart(2, '0');
  const minutes = Math.floor(total / 60);
  return minutes < 60
    ? `${minutes}:${two(total)}`
    : `${Math.floor(minutes / 60)}:${two(minutes)}:${two(total)}`;
}

export const moment = (rfc3339: string): string => moments.format(new Date(rfc3339));

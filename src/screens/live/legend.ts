// Which of a panel's lines its legend has room for. Widths are estimates, in pixels.

import type { Trace } from '$lib/charts/traces';

const PADDING = 14;
const SAMPLES = 120;
const MORE_WIDTH = 45;

/** `paired` entries have the overlaid run's value too. */
const entryWidth = (label: string, paired: boolean) => 50 + label.length * 5.6 + (paired ? 36 : 0);
const widthOf = ({ label, own, overlaid }: Trace) => entryWidth(label, !!own && !!overlaid);

function linesFor(widths: number[], room: number): number {
  let [lines, used] = [1, PADDING];
  for (const width of widths) {
    if (used > PADDING && used + width > room) [lines, used] = [lines + 1, PADDING];
    used += width;
  }
  return lines;
}

export const needsTwoLines = (labels: string[], paired: boolean, room: number): boolean =>
  linesFor(
    labels.map((label) => entryWidth(label, paired)),
    room,
  ) > 1;

/** From a sample, since a long run has too many points to add up each second. */
function weight({ own, overlaid }: Trace): number {
  const points = own ?? overlaid ?? [];
  const stride = Math.ceil(points.length / SAMPLES);
  let sum = 0;
  for (let at = 0; at < points.length; at += stride) sum += points[at]?.[1] ?? 0;
  return sum * stride;
}

/** Where two lines are too few, the smallest give way: idle disks, and waits that never occur. */
export function listed(traces: Trace[], room: number): Trace[] {
  if (linesFor(traces.map(widthOf), room) <= 2) return traces;
  const weights = new Map(traces.map((trace) => [trace, weight(trace)]));
  let kept = traces;
  for (const smallest of traces
    .toReversed()
    .sort((a, b) => (weights.get(a) ?? 0) - (weights.get(b) ?? 0))) {
    if (kept.length === 1 || linesFor([...kept.map(widthOf), MORE_WIDTH], room) <= 2) break;
    kept = kept.filter((trace) => trace !== smallest);
  }
  return kept;
}

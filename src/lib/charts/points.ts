import type { PanelLine } from '$lib/backend/types';

export type Point = PanelLine['points'][number];

/** The index of the first point at or after a time. */
export function indexAt(points: Point[], seconds: number): number {
  let [low, high] = [0, points.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((points[middle]?.[0] ?? Infinity) < seconds) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Machines tick out of step with the load, and not exactly once a second. */
const REACH_SECONDS = 0.75;

/** The value nearest to a time, or null if nothing was measured then. */
export function valueAt(points: Point[], seconds: number): number | null {
  const next = indexAt(points, seconds);
  const distance = (point?: Point) => Math.abs((point?.[0] ?? Infinity) - seconds);
  const nearest = points[distance(points[next - 1]) < distance(points[next]) ? next - 1 : next];
  return nearest && distance(nearest) <= REACH_SECONDS ? nearest[1] : null;
}

/** Keeps the lowest point, the highest and a gap of each bucket, so that no spike is lost. */
export function thin(points: Point[], buckets: number): Point[] {
  if (points.length <= 2 * buckets) return points;
  const size = Math.ceil(points.length / buckets);
  const kept: Point[] = [];
  for (let start = 0; start < points.length; start += size) {
    const bucket = points.slice(start, start + size);
    let lowest: Point | undefined, highest: Point | undefined, gap: Point | undefined;
    for (const point of bucket) {
      const value = point[1];
      if (value === null) gap ??= point;
      if (value !== null && value < (lowest?.[1] ?? Infinity)) lowest = point;
      if (value !== null && value > (highest?.[1] ?? -Infinity)) highest = point;
    }
    kept.push(...bucket.filter((point) => point === lowest || point === highest || point === gap));
  }
  return kept;
}

/** Stacked lines must keep the same times, so they are thinned by their total. */
export function thinStack(lines: Point[][], buckets: number): Point[][] {
  const first = lines[0] ?? [];
  if (first.length <= 2 * buckets) return lines;
  const totals = first.map(([seconds, value]): Point => {
    const total = lines.reduce((sum, line) => sum + (valueAt(line, seconds) ?? 0), 0);
    return [seconds, value === null ? null : total];
  });
  const times = thin(totals, buckets).map(([seconds]) => seconds);
  return lines.map((line) => times.map((seconds) => [seconds, valueAt(line, seconds)]));
}

// Which lines a panel shows, in which order and colour, and the points that a zoom leaves of them.

import type { Panel, PanelLimit } from '$lib/backend/types';
import { seriesColour, type Palette } from './palette';
import { indexAt, thin, thinStack, valueAt, type Point } from './points';

/** From the bottom of the stack up. */
export const waitColours = ({ series, bad }: Palette): Record<string, string | undefined> => ({
  cpu: series[2],
  read: series[0],
  write: series[5],
  log: series[4],
  lock: bad,
  latch: series[10],
  replication: series[6],
  other: series[8],
});
/** Our own connections between two statements. They are not the server's work, so they come last. */
export const IDLE_CLASS = 'client';
/** A limit this many times above the data would flatten it. */
const FARTHEST_LIMIT = 3;

export interface Trace {
  label: string;
  colour: string;
  muted: boolean;
  /** Absent where only one of two runs has the line. */
  own?: Point[];
  overlaid?: Point[];
}

/** Wait classes that never occurred are left out, but for the first. */
export const shownLines = ({ topic, lines }: Panel): Panel['lines'] =>
  lines.filter(
    ({ label, points }) => topic !== 'waits' || label === 'cpu' || points.some(([, y]) => y),
  );

function ordered(panel: Panel, palette: Palette) {
  const lines = shownLines(panel);
  // Types appear in the order in which they first complete, but keep their colours from run to run.
  if (panel.topic.endsWith('_by_type'))
    return lines.toSorted((a, b) => a.label.localeCompare(b.label));
  if (panel.topic !== 'waits') return lines;
  const classes = [...Object.keys(waitColours(palette)), IDLE_CLASS];
  return lines.toSorted((a, b) => classes.indexOf(a.label) - classes.indexOf(b.label));
}

/** A line that began late lacks the first times. */
function aligned(lines: Point[][]): Point[][] {
  const longest = lines.reduce((most, line) => (line.length > most.length ? line : most), []);
  return lines.map((line) =>
    line.length === longest.length ? line : longest.map(([at]) => [at, valueAt(line, at)]),
  );
}

/** Each line's upper edge. Only a time at which no line has a value is a gap. */
export function stack(lines: Point[][], buckets = Infinity, idle = -1): Point[][] {
  const layers = thinStack(aligned(lines), buckets, idle);
  let edge = (layers[0] ?? []).map(([seconds], at): Point => {
    return [seconds, layers.some((layer) => layer[at]?.[1] != null) ? 0 : null];
  });
  return layers.map((layer) => {
    edge = edge.map(([seconds, below], at) => {
      return [seconds, below === null ? null : below + (layer[at]?.[1] ?? 0)];
    });
    return edge;
  });
}

/** Of an overlaid stack only the top is shown, since two stacks cannot share a panel. */
export function traces(panel: Panel, overlaid: Panel | undefined, palette: Palette): Trace[] {
  const waits = panel.topic === 'waits';
  const all = ordered(panel, palette).map(({ label, points }, index): Trace => {
    const muted = waits && label === IDLE_CLASS;
    const colour = (waits && waitColours(palette)[label]) || seriesColour(palette, index);
    return { label, muted, colour: muted ? palette.axis : colour, own: points };
  });
  if (overlaid && panel.stacked) {
    const counted = overlaid.lines.filter(({ label }) => !waits || label !== IDLE_CLASS);
    const top = stack(counted.map(({ points }) => points)).at(-1);
    const label = waits ? `all but ${IDLE_CLASS}` : 'total';
    return top ? [...all, { label, colour: palette.ink, muted: false, overlaid: top }] : all;
  }
  for (const { label, points } of overlaid?.lines ?? []) {
    const same = all.find((trace) => trace.label === label);
    if (same) same.overlaid = points;
    else
      all.push({
        label,
        colour: seriesColour(palette, all.length),
        muted: false,
        overlaid: points,
      });
  }
  return all;
}

/** With a neighbour on a side where no point is on the edge, so that the line reaches it. */
export function within(points: Point[], from: number, to: number): Point[] {
  const first = indexAt(points, from);
  return points.slice(
    points[first]?.[0] === from ? first : Math.max(0, first - 1),
    indexAt(points, to) + 1,
  );
}

export interface Stroke {
  trace: Trace;
  overlaid: boolean;
  points: Point[];
}

/** What is drawn between two times: the run's own lines first. */
export function strokes(
  all: Trace[],
  stacked: boolean,
  { from, to }: { from: number; to: number },
  buckets: number,
): Stroke[] {
  const own = all.filter((trace) => trace.own);
  const seen = own.map((trace) => within(trace.own ?? [], from, to));
  const idle = own.findIndex(({ muted }) => muted);
  const lines = stacked ? stack(seen, buckets, idle) : seen.map((line) => thin(line, buckets));
  return [
    ...own.map((trace, at) => ({ trace, overlaid: false, points: lines[at] ?? [] })),
    ...all.flatMap((trace) =>
      trace.overlaid
        ? { trace, overlaid: true, points: thin(within(trace.overlaid, from, to), buckets) }
        : [],
    ),
  ];
}

export function peakOf(drawn: Stroke[], { from, to } = { from: -Infinity, to: Infinity }): number {
  const higher = (peak: number, [x, y]: Point) =>
    x >= from && x <= to ? Math.max(peak, y ?? 0) : peak;
  return drawn.reduce((peak, { points }) => points.reduce(higher, peak), 0);
}

/** The highest limit that the axis should make room for, or 0. */
export function reachableLimit(limits: PanelLimit[], drawn: Stroke[]): number {
  const peak = peakOf(drawn);
  const near = limits.filter(({ value }) => value <= peak * FARTHEST_LIMIT);
  return Math.max(0, ...near.map(({ value }) => value));
}

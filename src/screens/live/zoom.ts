export interface Span {
  from: number;
  to: number;
}

const SHORTEST_SECONDS = 2;

/** Whole seconds, moved to lie inside the run. All of the run is no zoom. */
export function fitted({ from, to }: Span, end: number): Span | undefined {
  const length = Math.max(SHORTEST_SECONDS, Math.round(Math.abs(to - from)));
  if (length >= end) return undefined;
  const start = Math.min(Math.max(0, Math.round(Math.min(from, to))), end - length);
  return { from: start, to: start + length };
}

/** The time `around` keeps its place on the screen. */
export const scaled = ({ from, to }: Span, factor: number, around = (from + to) / 2): Span => ({
  from: around - (around - from) * factor,
  to: around + (to - around) * factor,
});

/** By half of its length, which is never less than a second. */
export function moved({ from, to }: Span, direction: 1 | -1): Span {
  const step = direction * Math.floor((to - from) / 2);
  return { from: from + step, to: to + step };
}

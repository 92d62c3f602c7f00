// What a panel shows beside its lines: the warm-up and the marks behind them, the limits in front.

import type { Mark, MarkKind, PanelLimit } from '$lib/backend/types';
import { faded, seriesColour, type Palette } from './palette';
import { font, type Chart } from './setup';

export interface TimeAxis {
  warmup: number;
  from: number;
  to: number;
  marks: Mark[];
  /** Default: "warm-up". */
  warmupLabel?: string;
}

/** Routine work of the server. Each has a lane above the plot, since they often overlap. */
const QUIET: MarkKind[] = ['checkpoint', 'vacuum'];
const LANE = 3;
const NARROWEST = 1.5;
const LABEL_HEIGHT = 12;

export const isLoud = ({ kind }: Mark): boolean => !QUIET.includes(kind);

export const markColour = (palette: Palette, kind: MarkKind): string =>
  ({
    checkpoint: seriesColour(palette, 6),
    vacuum: seriesColour(palette, 9),
    outage: palette.bad,
    out_of_memory: palette.bad,
  })[kind];

/** Marks that would be drawn over one another become one, or their shades would add up. */
function stretches(marks: Mark[], shortest: number): [from: number, to: number][] {
  const joined: [number, number][] = [];
  for (const mark of marks.toSorted((a, b) => a.from_seconds - b.from_seconds)) {
    const [{ from_seconds: from, to_seconds }, last] = [mark, joined.at(-1)];
    const to = Math.max(to_seconds, from + shortest);
    if (last && from < last[1]) last[1] = Math.max(last[1], to);
    else joined.push([from, to]);
  }
  return joined;
}

export function drawBands(chart: Chart, axis: TimeAxis, palette: Palette, named: boolean): void {
  const { ctx, chartArea, scales } = chart;
  const isInView = (from: number, to: number) => to > axis.from && from < axis.to;
  const pixelOf = (seconds: number) => scales.x?.getPixelForValue(seconds) ?? 0;
  const place = (from: number, to: number) => {
    const left = pixelOf(Math.max(from, axis.from));
    return { left, width: Math.max(pixelOf(Math.min(to, axis.to)) - left, NARROWEST) };
  };
  const band = (from: number, to: number, colour: string, opacity: number, label: string) => {
    if (!isInView(from, to)) return;
    const { left, width } = place(from, to);
    ctx.fillStyle = faded(colour, opacity);
    ctx.fillRect(left, chartArea.top, width, chartArea.height);
    if (!named || !label) return;
    Object.assign(ctx, { font: font(9), fillStyle: colour });
    if (ctx.measureText(label).width + 6 < width) ctx.fillText(label, left + 3, chartArea.top + 10);
  };
  ctx.save();
  band(Math.min(0, axis.from), axis.warmup, palette.faint, 0.11, axis.warmupLabel ?? 'warm-up');
  const shortest = (NARROWEST * (axis.to - axis.from)) / chartArea.width;
  for (const [lane, kind] of QUIET.entries()) {
    const marks = axis.marks.filter(
      (mark) => mark.kind === kind && isInView(mark.from_seconds, mark.to_seconds + shortest),
    );
    const places = stretches(marks, shortest)
      .filter((stretch) => isInView(...stretch))
      .map((stretch) => place(...stretch));
    const fillAll = (opacity: number, top: number, height: number) => {
      ctx.fillStyle = faded(markColour(palette, kind), opacity);
      for (const { left, width } of places) ctx.fillRect(left, top, width, height);
    };
    fillAll(0.05, chartArea.top, chartArea.height);
    fillAll(0.6, chartArea.top - LANE * (lane + 1), LANE - 1);
  }
  for (const { from_seconds: from, to_seconds: to, kind, label } of axis.marks.filter(isLoud)) {
    band(from, to, markColour(palette, kind), 0.2, label);
  }
  ctx.restore();
}

/** A limit above the axis is only named, with an arrow. */
export function drawLimits(chart: Chart, limits: PanelLimit[], palette: Palette): void {
  const { ctx, chartArea, scales } = chart;
  if (!scales.y || !limits.length) return;
  ctx.save();
  Object.assign(ctx, { font: font(9.5, 500), textAlign: 'right', lineJoin: 'round' });
  let free = chartArea.top + 2;
  for (const { label, value } of limits.toSorted((a, b) => b.value - a.value)) {
    const beyond = value > scales.y.max;
    const y = Math.round(scales.y.getPixelForValue(Math.min(value, scales.y.max)));
    ctx.fillStyle = beyond ? palette.faint : palette.ink;
    if (!beyond) ctx.fillRect(chartArea.left, y, chartArea.width, 1);
    const baseline = y - 3 >= free ? y - 3 : Math.max(free, y + LABEL_HEIGHT - 1);
    const text = beyond ? `↑ ${label}` : label;
    Object.assign(ctx, { strokeStyle: palette.paper, lineWidth: 3 });
    ctx.strokeText(text, chartArea.right - 2, baseline);
    ctx.fillText(text, chartArea.right - 2, baseline);
    free = baseline + LABEL_HEIGHT;
  }
  ctx.restore();
}

// What surrounds each value of a figure: its runs and its interval.

import type { FigureData, FigurePoint } from '$lib/backend/types';
import { faded } from './palette';

/** Three noisy runs can give an interval that would flatten every line, so it may be cut. */
const MOST_HEADROOM = 1.4;

/** The highest value that the axis must reach. */
export function reach(figure: FigureData): number {
  const points = figure.lines.flatMap((line) => line.points);
  const runs = Math.max(0, ...points.flatMap((point) => [point.y ?? 0, ...point.runs]));
  const intervals = Math.max(0, ...points.map((point) => point.interval?.[1] ?? 0));
  return Math.max(runs, Math.min(intervals, runs * MOST_HEADROOM)) || 1;
}

export function failureLabel({ failed, incomplete, y }: FigurePoint, figure: FigureData): string {
  if (incomplete) return figure.measure === 'query_times' ? 'no answer' : 'incomplete';
  return y === null && failed === 1 ? 'failed' : `${failed} failed`;
}

interface Track {
  /** The pixel of a value, moved sideways by `aside`. */
  at(value: number, aside: number): [x: number, y: number];
  /** The end of the axis. An interval that passes it ends in an arrow. */
  max: number;
  colour: string;
  /** How far the run dots stand from the interval. */
  gap: number;
}

export function drawEstimate(ctx: CanvasRenderingContext2D, point: FigurePoint, track: Track) {
  const { at, max, colour, gap } = track;
  const stroke = (...path: [number, number][]) => {
    ctx.beginPath();
    for (const [x, y] of path) ctx.lineTo(x, y);
    ctx.stroke();
  };
  ctx.save();
  if (point.interval) {
    const [low, high] = point.interval;
    const top = Math.min(high, max);
    const barbs = high > max ? max * 0.985 : top;
    ctx.strokeStyle = faded(colour, 0.75);
    ctx.lineWidth = 1.25;
    stroke(at(low, 0), at(top, 0));
    stroke(at(low, -4), at(low, 4));
    stroke(at(barbs, -4), at(top, 0), at(barbs, 4));
  }
  // A single run is the marker itself.
  if (point.runs.length > 1) {
    ctx.fillStyle = faded(colour, 0.55);
    for (const run of point.runs) {
      ctx.beginPath();
      ctx.arc(...at(run, gap), 2.25, 0, 2 * Math.PI);
      ctx.fill();
    }
  }
  ctx.restore();
}

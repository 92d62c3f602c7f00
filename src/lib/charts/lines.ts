// Paints lines over time between a chart's axes. As datasets they are too slow for a zoom:
// Chart.js makes an element of each point, and clips each fill three times.

import { isDense, PathBrush, type Brush, type Piece } from './brush';
import { faded } from './palette';
import type { Scales } from './scales';
import type { Chart } from './setup';
import { rasterize } from './sheet';
import type { Stroke, Trace } from './traces';

export const OVERLAID_DASH = [4, 3];
const DOT_RADIUS = 1.5;

export const layerColour = ({ colour, muted }: Trace): string => faded(colour, muted ? 0.3 : 0.75);

function piecesOf({ points }: Stroke, { x, y }: Scales): Piece[] {
  const pieces: Piece[] = [];
  let open: Piece | undefined;
  for (const [seconds, value] of points) {
    if (value === null) {
      open = undefined;
      continue;
    }
    const pixel = { x: x.getPixelForValue(seconds), y: y.getPixelForValue(value) };
    if (open) open.push(pixel);
    else pieces.push((open = [pixel]));
  }
  return pieces;
}

const floorUnder = (pieces: Piece[], y: number): Piece[] =>
  pieces.map((piece) => [
    { x: piece[0].x, y },
    { x: (piece.at(-1) ?? piece[0]).x, y },
  ]);

const penOf = ({ trace: { colour }, overlaid }: Stroke): [width: number, colour: string] =>
  overlaid ? [1.25, faded(colour, 0.7)] : [1.5, colour];

/** A point between two gaps has no line. */
function drawDots({ ctx, chartArea }: Chart, stroke: Stroke, pieces: Piece[], isLayer: boolean) {
  for (const [{ x, y }] of pieces.filter((piece) => piece.length === 1)) {
    if (x < chartArea.left - 0.5 || x > chartArea.right + 0.5 || y < chartArea.top - 0.5) continue;
    [ctx.lineWidth, ctx.strokeStyle] = penOf(stroke);
    ctx.fillStyle = stroke.trace.colour;
    ctx.beginPath();
    ctx.arc(x, y, DOT_RADIUS, 0, 2 * Math.PI);
    if (!stroke.overlaid) ctx.fill();
    if (!isLayer) ctx.stroke();
  }
}

/** On whole pixels, since any other edge makes all that is drawn inside it slow. */
function clipToPlot({ ctx, chartArea }: Chart): void {
  const [left, top] = [Math.floor(chartArea.left), Math.floor(chartArea.top) - 1];
  ctx.beginPath();
  ctx.rect(left, top, Math.ceil(chartArea.right) - left, Math.ceil(chartArea.bottom) + 1 - top);
  ctx.clip();
}

/** `drawn` has a run's own lines first. The first of them is uppermost, but under overlaid ones. */
export function drawLines(
  chart: Chart,
  drawn: Stroke[],
  stacked: boolean,
  isOnScreen = false,
): void {
  const { ctx, chartArea, scales } = chart;
  const all = drawn.map((stroke) => piecesOf(stroke, scales as Scales));
  const inTurn = drawn
    .map((stroke, at) => {
      const [pieces = [], below] = [all[at], all[at - 1]];
      return { stroke, pieces, below, isLayer: stacked && !stroke.overlaid };
    })
    .reverse();
  const [own, overlaid] = [
    inTurn.filter(({ stroke }) => !stroke.overlaid),
    inTurn.filter(({ stroke }) => stroke.overlaid),
  ];
  const paintOwn = (brush: Brush) => {
    for (const { stroke, pieces, below, isLayer } of own) {
      if (isLayer || drawn.length === 1) {
        const colour = isLayer ? layerColour(stroke.trace) : faded(stroke.trace.colour, 0.1);
        brush.fill(pieces, below ?? floorUnder(pieces, chartArea.bottom), colour);
      }
      if (!isLayer) brush.stroke(pieces, ...penOf(stroke));
    }
  };
  const paths = new PathBrush(ctx);
  ctx.save();
  clipToPlot(chart);
  if (isOnScreen && own.some(({ pieces }) => isDense(pieces))) rasterize(chart, paintOwn);
  else paintOwn(paths);
  ctx.setLineDash(OVERLAID_DASH);
  for (const { stroke, pieces } of overlaid) paths.stroke(pieces, ...penOf(stroke));
  ctx.restore();
  ctx.save();
  for (const { stroke, pieces, isLayer } of [...own, ...overlaid])
    drawDots(chart, stroke, pieces, isLayer);
  ctx.restore();
}

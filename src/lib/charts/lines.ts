// Paints lines over time between a chart's axes. As datasets they are too slow for a zoom:
// Chart.js makes an element of each point, and clips each fill three times.

import { faded } from './palette';
import type { Scales } from './scales';
import type { Chart } from './setup';
import type { Context } from './surface';
import type { Stroke, Trace } from './traces';

export const OVERLAID_DASH = [4, 3];
/** Among so many points round corners cannot be seen, and they are slow to draw. */
const DENSE = 100;
const DOT_RADIUS = 1.5;

interface Pixel {
  x: number;
  y: number;
}

/** The pixels between two gaps. */
type Piece = [Pixel, ...Pixel[]];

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

function follow(ctx: Context, piece: Piece): void {
  ctx.moveTo(piece[0].x, piece[0].y);
  for (const { x, y } of piece.slice(1)) ctx.lineTo(x, y);
}

/** Down to the layer below, which has the same gaps, or else to the floor. */
function fillUnder(ctx: Context, pieces: Piece[], below: Piece[] | undefined, floor: number): void {
  ctx.beginPath();
  pieces.forEach((piece, at) => {
    const ends = [piece[0], piece.at(-1) ?? piece[0]].map(({ x }) => ({ x, y: floor }));
    follow(ctx, piece);
    for (const { x, y } of (below?.[at] ?? ends).toReversed()) ctx.lineTo(x, y);
    ctx.closePath();
  });
  ctx.fill();
}

function takePen(ctx: Context, { trace: { colour }, overlaid, points }: Stroke): void {
  ctx.strokeStyle = overlaid ? faded(colour, 0.7) : colour;
  ctx.lineWidth = overlaid ? 1.25 : 1.5;
  ctx.lineJoin = points.length > DENSE ? 'bevel' : 'round';
}

/** A point between two gaps has no line. */
function drawDots({ ctx, chartArea }: Chart, stroke: Stroke, pieces: Piece[], isLayer: boolean) {
  for (const [{ x, y }] of pieces.filter((piece) => piece.length === 1)) {
    if (x < chartArea.left - 0.5 || x > chartArea.right + 0.5 || y < chartArea.top - 0.5) continue;
    takePen(ctx, stroke);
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
export function drawLines(chart: Chart, drawn: Stroke[], stacked: boolean): void {
  const { ctx, chartArea, scales } = chart;
  const all = drawn.map((stroke) => piecesOf(stroke, scales as Scales));
  const inTurn = drawn
    .map((stroke, at) => {
      const [pieces = [], below] = [all[at], all[at - 1]];
      return { stroke, pieces, below, isLayer: stacked && !stroke.overlaid };
    })
    .reverse()
    .sort((a, b) => Number(a.stroke.overlaid) - Number(b.stroke.overlaid));
  ctx.save();
  clipToPlot(chart);
  for (const { stroke, pieces, below, isLayer } of inTurn) {
    if (isLayer || (drawn.length === 1 && !stroke.overlaid)) {
      ctx.fillStyle = isLayer ? layerColour(stroke.trace) : faded(stroke.trace.colour, 0.1);
      fillUnder(ctx, pieces, below, chartArea.bottom);
    }
    if (isLayer) continue;
    takePen(ctx, stroke);
    ctx.setLineDash(stroke.overlaid ? OVERLAID_DASH : []);
    ctx.beginPath();
    for (const piece of pieces) follow(ctx, piece);
    ctx.stroke();
  }
  ctx.restore();
  ctx.save();
  for (const { stroke, pieces, isLayer } of inTurn) drawDots(chart, stroke, pieces, isLayer);
  ctx.restore();
}

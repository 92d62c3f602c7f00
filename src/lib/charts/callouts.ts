// The words inside a plot of curves: each point's value, and its failed runs.

import type { Scale } from 'chart.js';
import { drawPoint } from 'chart.js/helpers';
import type { FigureData } from '$lib/backend/types';
import { amount } from '$lib/text/quantities';
import { failureLabel } from './estimates';
import { lineStyle, seriesColour, type LineStyle, type Palette } from './palette';
import { font, type Chart } from './setup';

export type Scales = { x: Scale; y: Scale };

/** A centre, and half the width and height. */
interface Box {
  x: number;
  y: number;
  dx: number;
  dy: number;
}

/** Further from its marker than this, a number would be read as that of its own height. */
const NEAR = 40;

const overlap = (a: Box, b: Box) =>
  Math.abs(a.x - b.x) < a.dx + b.dx && Math.abs(a.y - b.y) < a.dy + b.dy;

function write(ctx: CanvasRenderingContext2D, text: string, box: Box, ink: string, paper: string) {
  Object.assign(ctx, { textAlign: 'center', textBaseline: 'middle', lineJoin: 'round' });
  Object.assign(ctx, { strokeStyle: paper, lineWidth: 4, fillStyle: ink });
  ctx.strokeText(text, box.x, box.y);
  ctx.fillText(text, box.x, box.y);
}

/** The frame keeps the line's marker from being read as a point. */
function drawBadge(ctx: CanvasRenderingContext2D, box: Box, style: LineStyle, palette: Palette) {
  Object.assign(ctx, { strokeStyle: style.colour, fillStyle: palette.paper, lineWidth: 1 });
  ctx.beginPath();
  ctx.rect(box.x - box.dx, box.y - box.dy, 2 * box.dx, 2 * box.dy);
  ctx.fill();
  ctx.stroke();
  ctx.fillStyle = style.fill;
  drawPoint(ctx, { ...style, radius: 3 * style.scale, borderWidth: 1 }, box.x - box.dx + 10, box.y);
}

/** Failures hang from the top of the plot, where nobody can read them as a zero. */
export function drawFailures(chart: Chart, figure: FigureData, palette: Palette) {
  const { ctx } = chart;
  const { x, y } = chart.scales as Scales;
  const boxes: Box[] = [];
  ctx.save();
  ctx.font = font(11, 600);
  figure.lines.forEach((line, index) => {
    const style = lineStyle(palette, index);
    for (const point of line.points.filter(({ failed, incomplete }) => failed || incomplete)) {
      const text = failureLabel(point, figure);
      const dx = ctx.measureText(text).width / 2 + 14;
      const middle = Math.max(x.getPixelForValue(point.x), x.left + dx);
      const box = { x: middle, y: y.top + 12, dx, dy: 9 };
      while (boxes.some((other) => overlap(box, other))) box.y += 2 * box.dy + 2;
      boxes.push(box);
      drawBadge(ctx, box, style, palette);
      write(ctx, text, { ...box, x: box.x + 6 }, style.colour, palette.paper);
    }
  });
  ctx.restore();
  return boxes;
}

/** The lines as chains of small boxes. */
function lineBoxes(figure: FigureData, { x, y }: Scales): Box[] {
  const STEPS = 60;
  return figure.lines.flatMap(({ points }) =>
    points.flatMap((from, index) => {
      const to = points[index + 1];
      if (from.y === null || to?.y == null) return [];
      const between = (scale: Scale, a: number, b: number, share: number) =>
        scale.getPixelForValue(a) * (1 - share) + scale.getPixelForValue(b) * share;
      const [low, high] = [from.y, to.y];
      return Array.from({ length: STEPS }, (_, step) => ({
        x: between(x, from.x, to.x, step / STEPS),
        y: between(y, low, high, step / STEPS),
        dx: 1,
        dy: 1,
      }));
    }),
  );
}

/** Puts each value, or on a frontier each mix of clients, at the first free place beside its marker, or leaves it out. */
export function drawCallouts(chart: Chart, figure: FigureData, palette: Palette, avoid: Box[]) {
  const { ctx } = chart;
  const { x, y } = chart.scales as Scales;
  const markers = figure.lines
    .flatMap(({ points }, line) =>
      points.flatMap(({ x: place, y: value, runs, interval, mix }) => {
        if (value === null) return [];
        const spread = [value, ...runs, ...(interval ?? [])].map((it) => y.getPixelForValue(it));
        const at = { x: x.getPixelForValue(place), y: y.getPixelForValue(value) };
        const text = mix ?? amount(value);
        return [
          { line, value, text, ...at, top: Math.min(...spread), bottom: Math.max(...spread) },
        ];
      }),
    )
    .sort((a, b) => b.value - a.value);
  const taken = [
    ...avoid,
    ...lineBoxes(figure, { x, y }),
    ...figure.lines.flatMap(({ dots }) =>
      dots.map((dot) => ({
        x: x.getPixelForValue(dot.x),
        y: y.getPixelForValue(dot.y),
        dx: 4,
        dy: 4,
      })),
    ),
    ...markers.map(({ x, top, bottom }) => {
      return { x, y: (top + bottom) / 2, dx: 12, dy: (bottom - top) / 2 + 5 };
    }),
  ];

  ctx.save();
  ctx.font = font(12, 600);
  for (const marker of markers) {
    const { text } = marker;
    const size = { dx: ctx.measureText(text).width / 2 + 1, dy: 7 };
    const aside = size.dx + 13;
    const place = [
      { x: marker.x, y: marker.top - 14 },
      { x: marker.x, y: marker.bottom + 15 },
      ...[-13, 14, 0].flatMap((down) => [
        { x: marker.x - aside, y: marker.y + down },
        { x: marker.x + aside, y: marker.y + down },
      ]),
    ]
      .map((centre) => ({ ...centre, ...size }))
      .find((box) => {
        const inside = box.y + box.dy < y.bottom && box.y > y.top && box.x - box.dx > x.left;
        const distance = Math.abs(box.y - marker.y);
        const nearest = markers.every(
          (other) => other.x !== marker.x || Math.abs(box.y - other.y) >= distance,
        );
        return inside && nearest && distance < NEAR && !taken.some((other) => overlap(box, other));
      });
    if (!place) continue;
    taken.push(place);
    write(ctx, text, place, seriesColour(palette, marker.line), palette.paper);
  }
  ctx.restore();
}

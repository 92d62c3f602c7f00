// At each named place, such as a query, a bar for each line.

import type { ChartConfiguration } from 'chart.js';
import type { FigureData, FigurePoint } from '$lib/backend/types';
import { amount } from '$lib/text/quantities';
import type { Scales } from './callouts';
import { axisTitle, valueScale } from './curves';
import { drawEstimate, failureLabel, reach } from './estimates';
import { faded, seriesColour, type Palette } from './palette';
import { font, type Chart } from './setup';

/** The share of a place that its bars fill. */
const FILL = 0.8;
const WIDEST_BAR = 56;
/** The widths from which a bar has words along it, and across it. */
const ROOM = { along: 9, across: 44 };

interface Bar {
  point: FigurePoint;
  middle: number;
  width: number;
  colour: string;
}

function barsOf({ x }: Scales, figure: FigureData, palette: Palette): Bar[] {
  const { lines, x_values } = figure;
  const width = Math.min(WIDEST_BAR, (FILL * x.width) / x_values.length / lines.length);
  return lines.flatMap(({ points }, index) =>
    points.map((point) => ({
      point,
      width,
      middle: x.getPixelForValue(point.x) + (index - (lines.length - 1) / 2) * width,
      colour: seriesColour(palette, index),
    })),
  );
}

/** Upwards from a point, unless there is room to write across. */
function label(ctx: CanvasRenderingContext2D, text: string, bar: Bar, y: number, across: boolean) {
  if (bar.width < ROOM.along) return;
  ctx.save();
  ctx.translate(bar.middle, y);
  if (across) Object.assign(ctx, { textAlign: 'center', textBaseline: 'bottom' });
  else ctx.rotate(-Math.PI / 2);
  ctx.fillText(text, 0, 0);
  ctx.restore();
}

function draw({ ctx, scales }: Chart, figure: FigureData, palette: Palette) {
  const { y } = scales as Scales;
  ctx.save();
  ctx.textBaseline = 'middle';
  for (const bar of barsOf(scales as Scales, figure, palette)) {
    const { point, middle, width, colour } = bar;
    const inner = width - Math.min(2, width / 5);
    const across = width >= ROOM.across;
    ctx.font = font(across ? 12 : 10, 600);
    if (point.y === null) {
      if (!point.failed && !point.incomplete) continue;
      // An empty outline as tall as the plot, which nobody can read as a short time.
      ctx.strokeStyle = ctx.fillStyle = colour;
      ctx.lineWidth = 1;
      ctx.setLineDash([3, 3]);
      ctx.strokeRect(middle - inner / 2, y.top, inner, y.height);
      ctx.setLineDash([]);
      const text = failureLabel(point, figure);
      label(ctx, text, bar, y.top + ctx.measureText(text).width + 8, false);
      continue;
    }
    const height = Math.max(1, y.bottom - y.getPixelForValue(point.y));
    ctx.fillStyle = faded(colour, 0.8);
    ctx.fillRect(middle - inner / 2, y.bottom - height, inner, height);
    const squeeze = Math.min(1, inner / 20);
    drawEstimate(ctx, point, {
      at: (value, aside) => [middle + aside * squeeze, y.getPixelForValue(value)],
      max: y.max,
      colour: palette.ink,
      gap: 7,
    });
    const end = Math.min(Math.max(point.y, ...point.runs, point.interval?.[1] ?? 0), reach(figure));
    ctx.fillStyle = colour;
    label(ctx, amount(point.y), bar, y.getPixelForValue(end) - 5, across);
  }
  ctx.restore();
}

export function groups(figure: FigureData, palette: Palette): ChartConfiguration<'bar'> {
  return {
    type: 'bar',
    data: { labels: figure.x_names, datasets: [] },
    options: {
      scales: {
        x: {
          title: axisTitle(figure.x_label, palette),
          grid: { drawOnChartArea: false, tickColor: palette.axis, tickLength: 5 },
          border: { color: palette.axis },
          ticks: { color: palette.soft, font: { size: 12 }, autoSkip: false },
        },
        y: valueScale(reach(figure) * 1.14, palette, false),
      },
    },
    plugins: [{ id: 'bars', afterDraw: (chart) => draw(chart, figure, palette) }],
  };
}

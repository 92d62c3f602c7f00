// A figure's plot over time. All have the same margins, so that a time is at one place in each.

import type { FigureLine, FigurePlot } from '$lib/backend/types';
import { clock } from '$lib/text/quantities';
import { drawBands, drawLimits } from './annotations';
import { drawMarker } from './estimates';
import { drawLines, layerColour } from './lines';
import { drawNotes, roomForNotes } from './notes';
import { areaStyle, colourOf, styleOf, type LineStyle, type Palette } from './palette';
import { timeTicks } from './panel';
import {
  scaleOf,
  spanOf,
  thinned,
  valueAxis,
  X_AXIS_HEIGHT,
  type Range,
  type Scales,
} from './scales';
import type { Chart } from './setup';
import { drawChart, type Context, type Sketch } from './surface';
import { IDLE_CLASS, reachableLimit, strokes, waitColours, type Stroke } from './traces';

const [LEFT, RIGHT, TOP] = [52, 14, 9];
/** The pixels between two markers of a line. */
const MARKER_STEP = 110;

function traceOf({ time }: FigurePlot, { key, label, look, trace }: FigureLine, palette: Palette) {
  const isWait = time?.topic === 'waits' && !look.colour;
  const muted = isWait && key === IDLE_CLASS;
  const colour = (isWait && waitColours(palette)[key]) || colourOf(palette, look);
  return { label, muted, colour: muted ? palette.axis : colour, own: trace };
}

export function seriesStyle(plot: FigurePlot, line: FigureLine, palette: Palette): LineStyle {
  if (plot.time?.stacked) return areaStyle(layerColour(traceOf(plot, line, palette)));
  return { ...styleOf(palette, line.look), dash: [] };
}

function strokesOf(plot: FigurePlot, palette: Palette, buckets: number): Stroke[] {
  const [from = 0, to = 1] = plot.x_values;
  const traces = plot.lines.map((line) => traceOf(plot, line, palette));
  return strokes(traces, !!plot.time?.stacked, { from, to }, buckets);
}

export function seriesRange(plots: FigurePlot[], palette: Palette): Range {
  const values = plots.flatMap((plot) => {
    const drawn = strokesOf(plot, palette, 50);
    const limit = reachableLimit(plot.limits, drawn);
    const own = drawn.flatMap(({ points }) => points.flatMap(([, y]) => y ?? []));
    return [...own, ...(limit ? [limit] : []), ...(plot.time?.max ? [plot.time.max] : [])];
  });
  return spanOf(values, !!plots[0]?.y_logarithmic);
}

function annotate(
  { ctx, scales, chartArea }: Chart,
  plot: FigurePlot,
  drawn: Stroke[],
  palette: Palette,
) {
  const { x, y } = scales as Scales;
  const pixels = drawn.map(({ points }) =>
    points.flatMap(([at, up]) =>
      up === null ? [] : { x: x.getPixelForValue(at), y: y.getPixelForValue(up), dx: 2, dy: 2 },
    ),
  );
  ctx.save();
  // A few markers along each line, each line's at other times, so that colour is not the only difference.
  plot.lines.forEach((line, index) => {
    if (plot.time?.stacked || plot.lines.length < 2) return;
    let next = x.left + ((index + 0.5) / plot.lines.length) * MARKER_STEP;
    for (const pixel of pixels[index] ?? []) {
      if (pixel.x < next) continue;
      drawMarker(ctx, seriesStyle(plot, line, palette), 3, pixel.x, pixel.y);
      while (next <= pixel.x) next += MARKER_STEP;
    }
  });
  ctx.restore();
  const pins = plot.lines.flatMap(({ points }) =>
    points.map(({ note, x: at, y: up }) => ({
      text: note ?? '',
      x: x.getPixelForValue(at),
      y: y.getPixelForValue(up ?? 0),
    })),
  );
  const named = { x: (x.left + x.right) / 2, y: y.top, dx: x.width / 2, dy: 13 };
  drawNotes(ctx, pins, chartArea, [...pixels.flat(), named], palette);
}

export function series(
  ctx: Context,
  plot: FigurePlot,
  range: Range,
  palette: Palette,
  width: number,
): Sketch {
  const [from = 0, to = 1] = plot.x_values;
  const [across, notes] = [width - LEFT - RIGHT, roomForNotes(ctx, plot, width)];
  const times = timeTicks({ from, to }, across / 64);
  const ticks = times.map((at): [number, string] => [
    at,
    (at < 0 ? '−' : '') + clock(Math.abs(at)),
  ]);
  const x = thinned(ctx, { min: from, max: to, log: false, ticks }, across, RIGHT);
  const time = {
    from,
    to,
    warmup: 0,
    marks: plot.time?.marks ?? [],
    warmupLabel: plot.time?.warmup_label,
  };
  return {
    height: 165 + notes,
    least: 110 + notes,
    middle: LEFT + across / 2,
    draw(height) {
      const drawn = strokesOf(plot, palette, Math.ceil(across));
      const isFull = !!plot.time?.max && range.high <= plot.time.max * 1.01;
      const free = notes + (isFull ? 0 : 16);
      const y = valueAxis(range, {
        pixels: height - TOP - X_AXIS_HEIGHT,
        free,
        step: 30,
        short: true,
      });
      const annotations = {
        id: 'annotations',
        beforeDraw: (chart: Chart) => drawBands(chart, time, palette, true),
        afterDraw(chart: Chart) {
          drawLines(chart, drawn, !!plot.time?.stacked);
          drawLimits(chart, plot.limits, palette);
          annotate(chart, plot, drawn, palette);
        },
      };
      drawChart(ctx, width, height, {
        type: 'line',
        data: { datasets: [] },
        options: {
          layout: { autoPadding: false, padding: { top: TOP, right: RIGHT } },
          scales: {
            x: scaleOf(x, palette, {
              size: X_AXIS_HEIGHT,
              grid: false,
              border: true,
              fontSize: 11,
            }),
            y: scaleOf(y, palette, { size: LEFT, grid: true, border: false, fontSize: 11 }),
          },
        },
        plugins: [annotations],
      });
    },
  };
}

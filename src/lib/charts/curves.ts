// A measure against clients or an option, one line for each contender: in a figure, and small in Live.

import type { ChartConfiguration, Plugin, Scale } from 'chart.js';
import type { FigureData } from '$lib/backend/types';
import { compact } from '$lib/text/quantities';
import { drawCallouts, drawFailures, type Scales } from './callouts';
import { drawEstimate, reach } from './estimates';
import { lineStyle, seriesColour, type Palette } from './palette';
import type { Chart } from './setup';

export type Datum = { x: number; y: number | null };

/** Beyond this, numbers beside the points would hide the lines. */
export const MOST_LABELLED_LINES = 4;

export const axisNumber = (value: number | string): string =>
  Number(value).toLocaleString('en-US', { maximumSignificantDigits: 6 });

function xRange({ x_values, x_logarithmic }: FigureData, margin: number) {
  const [first = 1, last = first] = [x_values[0], x_values.at(-1)];
  if (x_logarithmic) {
    const factor = (last / first) ** margin;
    return { min: first / factor, max: last * factor };
  }
  const space = (last - first) * margin || 1;
  return { min: first - space, max: last + space };
}

/** Drops the labels of places that stand too close to tell apart. */
function xTicks(figure: FigureData, scale: Scale, room: number) {
  const place = (value: number) => (figure.x_logarithmic ? Math.log(value) : value);
  const pixels = scale.maxWidth / (place(scale.max) - place(scale.min));
  let last = -Infinity;
  return figure.x_values.flatMap((value) => {
    if ((place(value) - last) * pixels < room) return [];
    last = place(value);
    return [{ value }];
  });
}

function drawEstimates({ ctx, scales }: Chart, figure: FigureData, palette: Palette) {
  const { x, y } = scales as Scales;
  figure.lines.forEach((line, index) => {
    // Side by side within the width of a marker, so that overlapping intervals can be told apart.
    const shift = figure.lines.length > 1 ? 5 * (index / (figure.lines.length - 1) - 0.5) : 0;
    for (const point of line.points) {
      drawEstimate(ctx, point, {
        at: (value, aside) => [
          x.getPixelForValue(point.x) + shift + aside,
          y.getPixelForValue(value),
        ],
        max: y.max,
        colour: seriesColour(palette, index),
        gap: shift > 0 ? 8 : -8,
      });
    }
  });
}

const annotations = (figure: FigureData, palette: Palette): Plugin => ({
  id: 'annotations',
  beforeDatasetsDraw: (chart) => drawEstimates(chart, figure, palette),
  afterDatasetsDraw(chart) {
    const failures = drawFailures(chart, figure, palette);
    if (figure.lines.length <= MOST_LABELLED_LINES) drawCallouts(chart, figure, palette, failures);
  },
});

const tickStyle = (palette: Palette, small: boolean) => ({
  color: palette.soft,
  font: { size: small ? 10 : 12.5 },
  padding: small ? 5 : 8,
});

export const axisTitle = (text: string, palette: Palette) => ({
  display: true,
  text,
  color: palette.soft,
  font: { size: 13, weight: 500 },
  padding: 0,
});

/** From zero to at least `top`. */
export const valueScale = (top: number, palette: Palette, small: boolean) => ({
  type: 'linear' as const,
  min: 0,
  suggestedMax: top,
  grid: { color: palette.grid, drawTicks: false },
  border: { display: false },
  ticks: {
    ...tickStyle(palette, small),
    maxTicksLimit: small ? 5 : 10,
    maxRotation: 0,
    callback: small ? (value: number | string) => compact(Number(value)) : axisNumber,
  },
});

export function lineDatasets(figure: FigureData, palette: Palette, small: boolean) {
  return figure.lines.map((line, index) => {
    const style = lineStyle(palette, index);
    return {
      data: line.points.map(({ x, y }) => ({ x, y })),
      borderColor: style.colour,
      borderWidth: small ? 1.5 : 2.25,
      borderDash: style.dash,
      pointStyle: style.pointStyle,
      pointRotation: style.rotation,
      pointRadius: (small ? 2.25 : 4.25) * style.scale,
      pointBackgroundColor: style.fill,
      pointBorderWidth: 1.5,
      clip: false as const,
    };
  });
}

export function curves(
  figure: FigureData,
  palette: Palette,
  small: boolean,
): ChartConfiguration<'line', Datum[]> {
  return {
    type: 'line',
    data: { datasets: lineDatasets(figure, palette, small) },
    options: {
      scales: {
        x: {
          type: figure.x_logarithmic ? 'logarithmic' : 'linear',
          ...xRange(figure, 0.05),
          title: { ...axisTitle(figure.x_label, palette), display: !small },
          grid: { drawOnChartArea: false, tickColor: palette.axis, tickLength: small ? 0 : 5 },
          border: { color: palette.axis },
          ticks: {
            ...tickStyle(palette, small),
            autoSkip: false,
            maxRotation: 0,
            callback: (at) => figure.x_names[figure.x_values.indexOf(Number(at))],
          },
          afterBuildTicks(scale) {
            scale.ticks = xTicks(figure, scale, small ? 30 : 48);
          },
        },
        y: valueScale(reach(figure) * 1.06, palette, small),
      },
    },
    plugins: small ? [] : [annotations(figure, palette)],
  };
}

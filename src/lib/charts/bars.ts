// With one place on the x axis there is no curve to draw, so each contender gets a named bar.

import type { ChartConfiguration, Scale } from 'chart.js';
import type { FigureData } from '$lib/backend/types';
import { amount } from '$lib/text/quantities';
import { axisNumber } from './curves';
import { drawEstimate, failureLabel, reach } from './estimates';
import { faded, seriesColour, type Palette } from './palette';
import { font, type Chart } from './setup';

export const BAR_NAME = { size: 13, weight: 500, width: 250 };

function annotate({ ctx, scales }: Chart, figure: FigureData, palette: Palette) {
  const { x, y } = scales as { x: Scale; y: Scale };
  ctx.save();
  ctx.font = font(13, 600);
  ctx.textBaseline = 'middle';
  figure.lines.forEach(({ points: [point] }, index) => {
    if (!point) return;
    const middle = y.getPixelForValue(index);
    drawEstimate(ctx, point, {
      at: (value, aside) => [x.getPixelForValue(value), middle + aside],
      max: x.max,
      colour: palette.ink,
      gap: 8,
    });
    const end = Math.max(point.y ?? 0, ...point.runs, point.interval?.[1] ?? 0);
    const left = x.getPixelForValue(Math.min(end, x.max)) + 9;
    const value = point.y === null ? '' : `${amount(point.y)}  `;
    ctx.fillStyle = palette.ink;
    ctx.fillText(value, left, middle);
    ctx.fillStyle = palette.bad;
    if (point.failed || point.incomplete)
      ctx.fillText(failureLabel(point, figure), left + ctx.measureText(value).width, middle);
  });
  ctx.restore();
}

/** `names` are the lines' labels, already wrapped. */
export function bars(
  figure: FigureData,
  palette: Palette,
  names: string[][],
): ChartConfiguration<'bar', (number | null)[]> {
  const { size, weight } = BAR_NAME;
  return {
    type: 'bar',
    data: {
      labels: names,
      datasets: [
        {
          data: figure.lines.map((line) => line.points[0]?.y ?? null),
          backgroundColor: names.map((_, index) => faded(seriesColour(palette, index), 0.8)),
          borderRadius: 3,
          maxBarThickness: 34,
        },
      ],
    },
    options: {
      indexAxis: 'y',
      scales: {
        x: {
          min: 0,
          suggestedMax: reach(figure) * 1.12,
          title: {
            display: true,
            text: figure.y_label,
            color: palette.soft,
            font: { size, weight },
          },
          grid: { color: palette.grid, drawTicks: false },
          border: { display: false },
          ticks: {
            color: palette.soft,
            font: { size: 12.5 },
            padding: 8,
            maxTicksLimit: 8,
            callback: axisNumber,
          },
        },
        y: {
          grid: { display: false },
          border: { color: palette.axis },
          ticks: { color: palette.ink, font: { size, weight }, autoSkip: false },
        },
      },
    },
    plugins: [{ id: 'estimates', afterDatasetsDraw: (chart) => annotate(chart, figure, palette) }],
  };
}

// Analytical against transactional throughput: each run a dot, and each line's best pairs joined.

import type { ChartConfiguration } from 'chart.js';
import type { FigureData } from '$lib/backend/types';
import { drawCallouts, type Scales } from './callouts';
import { axisTitle, lineDatasets, MOST_LABELLED_LINES, valueScale, type Datum } from './curves';
import { faded, seriesColour, type Palette } from './palette';
import type { Chart } from './setup';

function drawDots({ ctx, scales }: Chart, figure: FigureData, palette: Palette, radius: number) {
  const { x, y } = scales as Scales;
  ctx.save();
  figure.lines.forEach(({ dots }, index) => {
    ctx.fillStyle = faded(seriesColour(palette, index), 0.5);
    for (const dot of dots) {
      ctx.beginPath();
      ctx.arc(x.getPixelForValue(dot.x), y.getPixelForValue(dot.y), radius, 0, 2 * Math.PI);
      ctx.fill();
    }
  });
  ctx.restore();
}

export function frontier(
  figure: FigureData,
  palette: Palette,
  small: boolean,
): ChartConfiguration<'line', Datum[]> {
  const dots = figure.lines.flatMap((line) => line.dots);
  const scale = (key: 'x' | 'y') =>
    valueScale((Math.max(0, ...dots.map((dot) => dot[key])) || 1) * 1.08, palette, small);
  const labelled = !small && figure.lines.length <= MOST_LABELLED_LINES;
  return {
    type: 'line',
    data: { datasets: lineDatasets(figure, palette, small) },
    options: {
      scales: {
        x: { ...scale('x'), title: { ...axisTitle(figure.x_label, palette), display: !small } },
        y: scale('y'),
      },
    },
    plugins: [
      {
        id: 'runs',
        beforeDatasetsDraw: (chart) => drawDots(chart, figure, palette, small ? 1.75 : 3.25),
        afterDatasetsDraw: (chart) => labelled && drawCallouts(chart, figure, palette, []),
      },
    ],
  };
}

// A whole figure: title, legend, plot, caveats and conditions. The preview and the saved image
// are this one drawing at two scales.

import type { ChartConfiguration, Plugin } from 'chart.js';
import type { FigureData } from '$lib/backend/types';
import { BAR_NAME, bars } from './bars';
import { curves } from './curves';
import { frontier } from './frontier';
import { groups } from './groups';
import { Lettering } from './lettering';
import { areaStyle, faded, lineStyle, type Palette } from './palette';
import { Chart } from './setup';

export const FIGURE_WIDTH = 900;
export const EXPORT_SCALE = 3;
const MARGIN = 36;
const PLOT_HEIGHT = 400;

function head(ctx: CanvasRenderingContext2D, figure: FigureData, palette: Palette): Lettering {
  const text = new Lettering(ctx, FIGURE_WIDTH - 2 * MARGIN);
  text.space(MARGIN - 8);
  text.paragraph(figure.title, { size: 22, weight: 650, colour: palette.ink });
  text.paragraph(figure.subtitle, { size: 14, colour: palette.soft });
  text.space(16);
  if (figure.shape !== 'bars') {
    const entries = figure.lines.map(({ label }, at) => {
      const style = lineStyle(palette, at);
      return {
        label,
        style: figure.shape === 'groups' ? areaStyle(faded(style.colour, 0.8)) : style,
      };
    });
    text.legend(entries, { size: 13, weight: 500, colour: palette.ink });
    text.space(12);
    text.paragraph(figure.y_label, { size: 13, weight: 500, colour: palette.soft });
    text.space(14);
  } else if (figure.held) {
    text.paragraph(figure.held, { size: 13, weight: 500, colour: palette.soft });
    text.space(4);
  }
  return text;
}

function foot(ctx: CanvasRenderingContext2D, figure: FigureData, palette: Palette): Lettering {
  const text = new Lettering(ctx, FIGURE_WIDTH - 2 * MARGIN);
  text.space(14);
  text.rule(palette.grid);
  text.space(12);
  for (const notice of figure.notices) {
    text.paragraph(notice, { size: 11.5, weight: 600, colour: palette.soft });
    text.space(6);
  }
  for (const caveat of figure.caveats) {
    text.paragraph(caveat, { size: 11.5, weight: 500, colour: palette.warn }, '▲');
    text.space(2);
  }
  if (figure.caveats.length) text.space(4);
  for (const condition of figure.conditions) {
    text.paragraph(condition, { size: 11.5, colour: palette.faint });
    text.space(2);
  }
  text.space(MARGIN - 12);
  return text;
}

function plot(figure: FigureData, palette: Palette, text: Lettering) {
  if (figure.shape !== 'bars') {
    const draw = { curves, frontier, groups }[figure.shape];
    return { config: draw(figure, palette, false), height: PLOT_HEIGHT };
  }
  const names = figure.lines.map(({ label }) => text.lines(label, BAR_NAME, BAR_NAME.width));
  const row = Math.max(names.length > 5 ? 38 : 60, ...names.map((name) => name.length * 16 + 10));
  return { config: bars(figure, palette, names), height: row * names.length + 60 };
}

function layOut(canvas: HTMLCanvasElement, figure: FigureData, palette: Palette) {
  const ctx = canvas.getContext('2d');
  if (!ctx) throw new Error('there is no canvas to draw on');
  const [above, below] = [head(ctx, figure, palette), foot(ctx, figure, palette)];
  const { config, height } = plot(figure, palette, above);
  return { ctx, above, below, config, height: Math.ceil(above.height + height + below.height) };
}

/** In the units of `FIGURE_WIDTH`. */
export const figureHeight = (figure: FigureData, palette: Palette): number =>
  layOut(document.createElement('canvas'), figure, palette).height;

/** `scale` is the number of pixels for each unit of `FIGURE_WIDTH`. Destroy the chart after use. */
export function drawFigure(
  canvas: HTMLCanvasElement,
  figure: FigureData,
  palette: Palette,
  scale: number,
): Chart {
  const { ctx, above, below, config, height } = layOut(canvas, figure, palette);
  canvas.width = FIGURE_WIDTH;
  canvas.height = height;

  const frame: Plugin = {
    id: 'frame',
    beforeDraw() {
      ctx.fillStyle = palette.paper;
      ctx.fillRect(0, 0, FIGURE_WIDTH + 1, height + 1);
      above.paint(MARGIN, 0);
      below.paint(MARGIN, height - below.height);
    },
  };
  const { options, plugins = [], ...rest } = config as ChartConfiguration;
  const padding = { top: above.height, bottom: below.height, left: MARGIN - 8, right: MARGIN };
  return new Chart(canvas, {
    ...rest,
    options: { ...options, devicePixelRatio: scale, layout: { padding } },
    plugins: [frame, ...plugins],
  });
}

export async function figurePng(figure: FigureData, palette: Palette): Promise<ArrayBuffer> {
  const canvas = document.createElement('canvas');
  const chart = drawFigure(canvas, figure, palette, EXPORT_SCALE);
  const image = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve, 'image/png'));
  chart.destroy();
  if (!image) throw new Error('the figure is too large for an image');
  return image.arrayBuffer();
}

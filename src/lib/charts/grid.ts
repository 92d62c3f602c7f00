// A figure's plots in rows and columns, each with the words that it does not share with the others.

import type { FigureData, FigureLine, FigurePlot } from '$lib/backend/types';
import { isLoud, markColour } from './annotations';
import { bars } from './bars';
import { curves } from './curves';
import { groups, standsUpright } from './groups';
import { Lettering } from './lettering';
import {
  areaStyle,
  barStyle,
  faded,
  rampColour,
  styleOf,
  type LineStyle,
  type Palette,
} from './palette';
import { valueRange } from './scales';
import { series, seriesRange, seriesStyle } from './series';
import { textWidth, type Context, type Sketch } from './surface';

const [COLUMN_GAP, ROW_GAP] = [24, 14];

/** Its lines are a panel's own, so it has its own legend. */
const isPanel = (plot: FigurePlot) => !!plot.time?.topic;

function swatch(plot: FigurePlot, line: FigureLine, palette: Palette): LineStyle {
  const style = styleOf(palette, line.look);
  if (plot.shape === 'series') return seriesStyle(plot, line, palette);
  if (plot.shape === 'shares') return areaStyle(rampColour(line.look));
  if (plot.shape === 'groups' && !plot.y_logarithmic) return barStyle(palette, line.look);
  return plot.shape === 'scatter' || plot.shape === 'groups' ? { ...style, dash: [0, 99] } : style;
}

const entriesOf = (plot: FigurePlot, palette: Palette) =>
  plot.lines.map((line) => ({ label: line.label, style: swatch(plot, line, palette) }));

/** Runs side by side are named once, above their columns. */
function runOfColumn(plots: FigurePlot[], columns: number, index: number) {
  const run = plots[index]?.time?.run;
  const column = plots.filter((_, at) => at % columns === index % columns);
  return column.every((plot) => plot.time?.run === run) ? run : undefined;
}

/** What all plots share: their lines, and the events that are marked in them. */
export function legendOf({ plots }: FigureData, palette: Palette) {
  const lines = plots.filter((plot) => plot.shape !== 'bars' && !isPanel(plot));
  const marks = plots.flatMap(({ time }) => time?.marks ?? []);
  const all = [
    ...lines.flatMap((plot) => entriesOf(plot, palette)),
    ...marks.map((mark) => ({
      label: mark.label,
      style: areaStyle(faded(markColour(palette, mark.kind), isLoud(mark) ? 0.25 : 0.4)),
    })),
  ];
  return [...new Map(all.map((entry) => [entry.label, entry])).values()];
}

function leastWidth(ctx: Context, plot: FigurePlot): number {
  const names = plot.shape === 'bars' ? plot.lines.map(({ label }) => label) : plot.x_names;
  const widest = Math.max(0, ...names.map((name) => textWidth(ctx, name, 13, 500)));
  if (plot.shape === 'bars' || plot.shape === 'shares') return 300 + Math.min(widest, 300);
  if (plot.shape === 'groups') return 90 + names.length * Math.max(plot.lines.length * 13, 60);
  return plot.lines.length > 6 ? 380 : 250;
}

function columnsOf(ctx: Context, { plots, columns }: FigureData, width: number): number {
  const least = Math.max(...plots.map((plot) => leastWidth(ctx, plot)));
  const most = Math.max(1, Math.floor((width + COLUMN_GAP) / (least + COLUMN_GAP)));
  return columns ?? Math.ceil(plots.length / Math.ceil(plots.length / most));
}

function sketchOf(
  ctx: Context,
  plot: FigurePlot,
  all: FigurePlot[],
  palette: Palette,
  width: number,
) {
  const peers = all.filter(
    (other) => other === plot || (plot.scale !== null && other.scale === plot.scale),
  );
  if (plot.shape === 'series') {
    return {
      isAcross: false,
      sketch: series(ctx, plot, seriesRange(peers, palette), palette, width),
    };
  }
  const isUpright = plot.shape === 'groups' && all.every((it) => standsUpright(ctx, it, width));
  const isAcross = !isUpright && ['bars', 'groups', 'shares'].includes(plot.shape);
  const draw = isUpright ? groups : isAcross ? bars : curves;
  return { isAcross, sketch: draw(ctx, plot, valueRange(peers), palette, width) };
}

export function grid(ctx: Context, figure: FigureData, palette: Palette, whole: number): Sketch {
  const { plots } = figure;
  const columns = columnsOf(ctx, figure, whole);
  const width = (whole - (columns - 1) * COLUMN_GAP) / columns;
  const label = { size: columns > 1 ? 12 : 13, weight: 500, colour: palette.soft };
  const sketches = plots.map((plot) => ({ plot, ...sketchOf(ctx, plot, plots, palette, width) }));
  const isShared = (pick: (plot: FigurePlot) => string) => new Set(plots.map(pick)).size === 1;
  const isTime = plots[0]?.shape === 'series';
  const sharesY = !isTime && isShared((it) => it.y_label);

  const [head, foot] = [new Lettering(ctx, whole), new Lettering(ctx, whole)];
  const headings = Array.from({ length: columns }, () => new Lettering(ctx, width));
  const [first] = sketches;
  const beneath = ({ plot, isAcross }: (typeof sketches)[number]) =>
    isAcross ? plot.y_label : plot.x_label;
  const sharesFoot = new Set(sketches.map(beneath)).size === 1;
  if (first && sharesY && !first.isAcross) {
    head.paragraph(first.plot.y_label, { ...label, size: 13 });
    head.space(plots.length > 1 ? 10 : 4);
  }
  if (first && sharesFoot) {
    foot.centred(
      beneath(first),
      { ...label, size: 13 },
      (columns === 1 && first.sketch.middle) || whole / 2,
    );
  }
  const cells = sketches.map((own, index) => {
    const { plot, sketch, isAcross } = own;
    const [above, below] = [new Lettering(ctx, width), new Lettering(ctx, width)];
    const run = runOfColumn(plots, columns, index);
    const panel = run ? plot.title.slice(0, -` · ${run}`.length) : plot.title;
    const title = isTime ? `${panel} (${plot.y_label})` : panel;
    if (run && index < columns)
      headings[index]?.paragraph(run, { size: 14, weight: 650, colour: palette.ink });
    above.paragraph(title, { size: columns > 2 ? 12.5 : 13.5, weight: 600, colour: palette.ink });
    if (!isTime && !sharesY && !isAcross) above.paragraph(plot.y_label, label);
    if (isPanel(plot) && (plot.lines.length > 1 || plot.lines[0]?.key !== plot.y_label)) {
      above.legend(entriesOf(plot, palette), { size: 11.5, colour: palette.soft });
    }
    above.space(above.height ? 3 : 0);
    if (!sharesFoot) below.centred(beneath(own), label, sketch.middle ?? width / 2);
    return { above, below, sketch };
  });

  const heading = Math.max(...headings.map(({ height }) => height));
  head.space(heading && heading + 8);

  const rows = Array.from({ length: Math.ceil(cells.length / columns) }, (_, at) => {
    const members = cells.slice(at * columns, (at + 1) * columns);
    const most = (of: (cell: (typeof cells)[number]) => number) => Math.max(...members.map(of));
    const least = most(({ sketch }) => sketch.least);
    return {
      members,
      above: most(({ above }) => above.height),
      below: most(({ below }) => below.height) + (isTime ? 4 : ROW_GAP),
      least,
      height: Math.max(
        least,
        most(({ sketch }) => sketch.height),
      ),
    };
  });
  const total = (key: 'height' | 'least') =>
    rows.reduce((sum, row) => sum + row.above + row[key] + row.below, head.height + foot.height) -
    (isTime ? 4 : ROW_GAP);
  return {
    height: total('height'),
    least: total('least'),
    draw(height) {
      const base = height >= total('height') ? 'height' : 'least';
      const extra = (height - total(base)) / rows.length;
      let top = head.height;
      head.paint(0, 0);
      headings.forEach((text, column) => text.paint(column * (width + COLUMN_GAP), 0));
      foot.paint(0, height - foot.height);
      for (const row of rows) {
        const room = row[base] + extra;
        row.members.forEach(({ above, below, sketch }, column) => {
          const left = column * (width + COLUMN_GAP);
          above.paint(left, top);
          below.paint(left, top + row.above + room);
          ctx.save();
          ctx.translate(left, top + row.above);
          sketch.draw(room);
          ctx.restore();
        });
        top += row.above + room + row.below;
      }
    },
  };
}

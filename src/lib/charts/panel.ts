// One of a run's panels. All share their margins, so that a time is at the same place in each.

import type { ChartDataset, ChartOptions, Plugin } from 'chart.js';
import type { Mark, Panel } from '$lib/backend/types';
import { clock, compact } from '$lib/text/quantities';
import { faded, seriesColour, type Palette } from './palette';
import { thin, thinStack } from './points';
import { Chart, font } from './setup';

export const MARGIN = { left: 40, right: 14 };

export interface TimeAxis {
  warmup: number;
  end: number;
  marks: Mark[];
}

export interface PanelScene {
  panel: Panel;
  axis: TimeAxis;
  palette: Palette;
  width: number;
  height: number;
}

type Datum = { x: number; y: number | null };

const STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400];

export function timeTicks(end: number, most: number): number[] {
  const step = STEPS.find((seconds) => end / seconds <= most) ?? end;
  return Array.from({ length: Math.floor(end / step) + 1 }, (_, index) => index * step);
}

function datasets({ panel, palette, width }: PanelScene): ChartDataset<'line', Datum[]>[] {
  const all = panel.lines.map((line) => line.points);
  const buckets = Math.ceil(width / 2);
  const lines = panel.stacked ? thinStack(all, buckets) : all.map((line) => thin(line, buckets));
  return lines.map((points, index) => {
    const colour = seriesColour(palette, index);
    const alone = (at: number) => points[at - 1]?.[1] == null && points[at + 1]?.[1] == null;
    return {
      data: points.map(([x, y]) => ({ x, y })),
      borderColor: colour,
      borderWidth: panel.stacked ? 0 : 1.5,
      borderJoinStyle: 'round',
      backgroundColor: faded(colour, panel.stacked ? 0.7 : 0.1),
      fill: panel.stacked && index > 0 ? '-1' : (panel.stacked || lines.length === 1) && 'origin',
      pointBackgroundColor: colour,
      pointRadius: points.map((_, at) => (alone(at) ? 1.5 : 0)),
    };
  });
}

function options({ panel, axis, palette, width }: PanelScene): ChartOptions<'line'> {
  const ticks = { color: palette.faint, font: { size: 10 }, padding: 5 };

  return {
    parsing: false,
    normalized: true,
    layout: { autoPadding: false, padding: { top: 6, right: MARGIN.right } },
    scales: {
      x: {
        type: 'linear',
        min: 0,
        max: axis.end,
        grid: { display: false, drawTicks: false },
        border: { color: palette.axis },
        ticks: { ...ticks, maxRotation: 0, autoSkip: false, callback: (at) => clock(Number(at)) },
        afterBuildTicks(scale) {
          scale.ticks = timeTicks(axis.end, width / 55).map((value) => ({ value }));
        },
        afterFit(scale) {
          scale.paddingLeft = scale.paddingRight = 0;
        },
      },
      y: {
        min: 0,
        beginAtZero: true,
        max: panel.max ?? undefined,
        stacked: panel.stacked,
        grid: { color: palette.grid, drawTicks: false },
        border: { display: false },
        ticks: { ...ticks, maxTicksLimit: 5, callback: (value) => compact(Number(value)) },
        afterFit(scale) {
          scale.width = MARGIN.left;
        },
      },
    },
  };
}

function shade({ ctx, chartArea, scales }: Chart, { panel, axis, palette }: PanelScene): void {
  const band = (from: number, to: number, colour: string, opacity: number, label: string) => {
    const [left = 0, right = 0] = [from, to].map((at) => scales.x?.getPixelForValue(at));
    ctx.fillStyle = faded(colour, opacity);
    ctx.fillRect(left, chartArea.top, Math.max(right - left, 1.5), chartArea.height);
    ctx.fillStyle = colour;
    if (!panel.machine && ctx.measureText(label).width + 6 < right - left) {
      ctx.fillText(label, left + 3, chartArea.top + 10);
    }
  };
  ctx.save();
  ctx.font = font(9);
  if (axis.warmup) band(0, axis.warmup, palette.faint, 0.11, 'warm-up');
  for (const mark of axis.marks) {
    band(mark.from_seconds, Math.min(mark.to_seconds, axis.end), palette.warn, 0.18, mark.label);
  }
  ctx.restore();
}

export class PanelChart {
  #chart: Chart<'line', Datum[]>;
  #scene?: PanelScene;

  constructor(canvas: HTMLCanvasElement) {
    const bands: Plugin = {
      id: 'bands',
      beforeDraw: (chart) => this.#scene && shade(chart, this.#scene),
    };
    this.#chart = new Chart(canvas, { type: 'line', data: { datasets: [] }, plugins: [bands] });
  }

  draw(scene: PanelScene): void {
    const chart = this.#chart;
    const before = this.#scene;
    this.#scene = scene;
    // New options or datasets make Chart.js rebuild its caches, which costs more than drawing.
    const kept = chart.data.datasets;
    chart.data.datasets = datasets(scene).map((set, at) => Object.assign(kept[at] ?? {}, set));
    if ((['axis', 'palette', 'width'] as const).some((key) => before?.[key] !== scene[key])) {
      chart.options = options(scene);
    }
    if (chart.width !== scene.width || chart.height !== scene.height) {
      chart.resize(scene.width, scene.height);
    }
    chart.update('none');
  }

  destroy(): void {
    this.#chart.destroy();
  }
}

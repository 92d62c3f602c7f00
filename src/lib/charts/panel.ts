// One of a run's panels. All share their margins, so that a time is at the same place in each.

import type { ChartDataset, ChartOptions, Plugin } from 'chart.js';
import type { Panel } from '$lib/backend/types';
import { clock, compact } from '$lib/text/quantities';
import { drawBands, drawLimits, type TimeAxis } from './annotations';
import { faded, type Palette } from './palette';
import type { Point } from './points';
import { Chart } from './setup';
import { peakOf, reachableLimit, strokes, type Stroke, type Trace } from './traces';

export const MARGIN = { left: 40, right: 22 };
export const OVERLAID_DASH = [4, 3];
/** Room above a limit for its label. */
const HEADROOM = 1.1;
/** Among so many points round corners cannot be seen, and they are slow to draw. */
const DENSE = 100;
/** Only a whole update empties Chart.js's cache of options, which grows with each redraw. */
const DRAWS_PER_LAYOUT = 30;

export interface PanelScene {
  panel: Panel;
  traces: Trace[];
  axis: TimeAxis;
  palette: Palette;
  width: number;
  height: number;
  /** The traces have no more points than are worth drawing. */
  isThinned?: boolean;
  /** For an image: the room for the words around the plot. */
  frame?: Record<'top' | 'right' | 'bottom' | 'left', number>;
}

type Datum = { x: number; y: number | null };

const STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400];

/** Each keeps its lowest and its highest point, which makes one point for each pixel. */
export const stepsFor = (width: number): number =>
  Math.max(1, Math.ceil((width - MARGIN.left - MARGIN.right) / 2));

export function timeTicks({ from, to }: Pick<TimeAxis, 'from' | 'to'>, most: number): number[] {
  const step = STEPS.find((seconds) => (to - from) / seconds <= most) ?? to - from;
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, at) => (first + at) * step);
}

export function datasets(drawn: Stroke[], stacked: boolean): ChartDataset<'line', Datum[]>[] {
  return drawn.map(({ trace: { colour, muted }, overlaid, points }, index) => {
    const layer = stacked && !overlaid;
    const isAlone = ([, y]: Point, at: number) =>
      y !== null && points[at - 1]?.[1] == null && points[at + 1]?.[1] == null;
    return {
      data: points.map(([x, y]) => ({ x, y })),
      order: overlaid ? 0 : 1,
      borderColor: overlaid ? faded(colour, 0.7) : colour,
      borderWidth: layer ? 0 : overlaid ? 1.25 : 1.5,
      borderDash: overlaid ? OVERLAID_DASH : [],
      borderJoinStyle: points.length > DENSE ? 'bevel' : 'round',
      backgroundColor: faded(colour, layer ? (muted ? 0.3 : 0.75) : 0.1),
      fill: layer && index > 0 ? '-1' : (layer || (drawn.length === 1 && !overlaid)) && 'origin',
      pointBackgroundColor: overlaid ? 'transparent' : colour,
      // With a list, Chart.js works out every option anew for each point.
      pointRadius: points.some(isAlone) ? points.map((it, at) => (isAlone(it, at) ? 1.5 : 0)) : 0,
    };
  });
}

function options(scene: PanelScene, limit: number): ChartOptions<'line'> {
  const { panel, axis, palette, width, frame } = scene;
  // The margins are fixed, so one label is enough to measure.
  const ticks = { color: palette.faint, font: { size: 10 }, padding: 5, sampleSize: 1 };

  return {
    parsing: false,
    normalized: true,
    layout: { autoPadding: false, padding: frame ?? { top: 7, right: MARGIN.right } },
    scales: {
      x: {
        type: 'linear',
        min: axis.from,
        max: axis.to,
        title: {
          display: !!frame,
          text: 'Time since the warm-up began',
          color: palette.soft,
          font: { size: 10 },
        },
        grid: { display: false, drawTicks: false },
        border: { color: palette.axis },
        ticks: { ...ticks, maxRotation: 0, autoSkip: false, callback: (at) => clock(Number(at)) },
        afterBuildTicks(scale) {
          scale.ticks = timeTicks(axis, width / 55).map((value) => ({ value }));
        },
        afterFit(scale) {
          scale.paddingLeft = scale.paddingRight = 0;
        },
      },
      y: {
        min: 0,
        beginAtZero: true,
        max: panel.max ?? undefined,
        suggestedMax: limit * HEADROOM || undefined,
        // A limit that is left out is named above the data.
        grace: panel.limits.length && !limit ? '35%' : 0,
        grid: { color: palette.grid, drawTicks: false },
        border: { display: false },
        ticks: {
          ...ticks,
          maxTicksLimit: frame ? 8 : 5,
          callback: (value) => compact(Number(value)),
        },
        afterFit(scale) {
          scale.width = MARGIN.left;
        },
      },
    },
  };
}

export class PanelChart {
  #chart: Chart<'line', Datum[]>;
  #scene?: PanelScene;
  #optionsFor = '';
  #layoutFor = '';
  #draws = 0;

  /** An image has `scale` pixels for each point, and a `backdrop` that is painted first. */
  constructor(canvas: HTMLCanvasElement, image?: { scale: number; backdrop: () => void }) {
    const annotations: Plugin = {
      id: 'annotations',
      beforeDraw: (chart) => {
        if (!this.#scene) return;
        const { panel, axis, palette, frame } = this.#scene;
        image?.backdrop();
        drawBands(chart, axis, palette, !!frame || !(panel.machine ?? panel.node));
      },
      afterDraw: (chart) =>
        this.#scene && drawLimits(chart, this.#scene.panel.limits, this.#scene.palette),
    };
    this.#chart = new Chart(canvas, {
      type: 'line',
      data: { datasets: [] },
      options: image && { devicePixelRatio: image.scale },
      plugins: [annotations],
    });
  }

  draw(scene: PanelScene): void {
    const chart = this.#chart;
    const { panel, axis, palette, width, height, frame } = scene;
    this.#scene = scene;
    const buckets = frame ? 2 * width : stepsFor(width);
    const drawn = strokes(scene.traces, panel.stacked, axis, scene.isThinned ? Infinity : buckets);
    const limit = panel.limits.length && reachableLimit(panel.limits, drawn);
    const optionsFor = [
      axis.from,
      axis.to,
      palette.paper,
      width,
      panel.max,
      panel.limits.length,
      limit,
    ].join();
    if (optionsFor !== this.#optionsFor) chart.options = options(scene, limit);
    this.#optionsFor = optionsFor;
    // Resizing draws too, so a new chart gets its size while it is still empty.
    if (chart.width !== width || chart.height !== height) chart.resize(width, height);
    // New options or datasets make Chart.js rebuild its caches, which costs more than drawing.
    const kept = chart.data.datasets;
    chart.data.datasets = datasets(drawn, panel.stacked).map((set, at) =>
      Object.assign(kept[at] ?? {}, set),
    );
    const layoutFor = [
      optionsFor,
      height,
      drawn.map(({ overlaid }) => overlaid),
      peakOf(drawn, axis),
      Math.floor(this.#draws++ / DRAWS_PER_LAYOUT),
    ].join();
    if (layoutFor === this.#layoutFor) this.#redrawLines();
    else chart.update('none');
    this.#layoutFor = layoutFor;
  }

  /** Laying the axes out is half the work, and most seconds leave them as they are. */
  #redrawLines(): void {
    for (const { controller } of this.#chart.getSortedVisibleDatasetMetas()) {
      controller.buildOrUpdateElements();
      controller.configure();
      controller.update('none');
    }
    this.#chart.draw();
  }

  destroy(): void {
    this.#chart.destroy();
  }
}

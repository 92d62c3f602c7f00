// One of a run's panels. All share their margins, so that a time is at the same place in each.

import { layouts, type ChartDataset, type ChartOptions, type Plugin } from 'chart.js';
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
/** Room above the data for the name of a limit that is left out. */
const ROOM_FOR_NAME = 1.175;
/** Among so many points round corners cannot be seen, and they are slow to draw. */
const DENSE = 100;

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

/** What the axes must reach. */
interface Extent extends Pick<TimeAxis, 'from' | 'to'> {
  top: number;
  width: number;
}

function extentOf({ panel, axis, width }: PanelScene, drawn: Stroke[]): Extent {
  const { from, to } = axis;
  const limit = panel.limits.length && reachableLimit(panel.limits, drawn);
  const room = panel.limits.length && !limit ? ROOM_FOR_NAME : 1;
  const top = panel.max ?? room * (Math.max(peakOf(drawn, axis), limit * HEADROOM) || 1);
  return { from, to, top, width };
}

/** The axes ask for `extent` at each layout, so that a zoom needs no new options. */
function options({ panel, palette, frame }: PanelScene, extent: Extent): ChartOptions<'line'> {
  // The margins are fixed, so one label is enough to measure.
  const ticks = { color: palette.faint, font: { size: 10 }, padding: 5, sampleSize: 1 };

  return {
    parsing: false,
    normalized: true,
    layout: { autoPadding: false, padding: frame ?? { top: 7, right: MARGIN.right } },
    scales: {
      x: {
        type: 'linear',
        bounds: 'data',
        title: {
          display: !!frame,
          text: 'Time since the warm-up began',
          color: palette.soft,
          font: { size: 10 },
        },
        grid: { display: false, drawTicks: false },
        border: { color: palette.axis },
        ticks: { ...ticks, maxRotation: 0, autoSkip: false, callback: (at) => clock(Number(at)) },
        afterDataLimits(scale) {
          [scale.min, scale.max] = [extent.from, extent.to];
        },
        afterBuildTicks(scale) {
          scale.ticks = timeTicks(extent, extent.width / 55).map((value) => ({ value }));
        },
        afterFit(scale) {
          scale.paddingLeft = scale.paddingRight = 0;
        },
      },
      y: {
        min: 0,
        beginAtZero: true,
        max: panel.max ?? undefined,
        grid: { color: palette.grid, drawTicks: false },
        border: { display: false },
        ticks: {
          ...ticks,
          maxTicksLimit: frame ? 8 : 5,
          callback: (value) => compact(Number(value)),
        },
        afterDataLimits(scale) {
          scale.max = extent.top;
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
  readonly #extent: Extent = { from: 0, to: 1, top: 1, width: 0 };
  #optionsFor = '';
  #stylesFor = '';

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
    const extent = extentOf(scene, drawn);
    const hasMoved = Object.values(extent).join() !== Object.values(this.#extent).join();
    Object.assign(this.#extent, extent);
    const optionsFor = [palette.paper, panel.max].join();
    if (optionsFor !== this.#optionsFor) chart.options = options(scene, this.#extent);
    this.#optionsFor = optionsFor;
    // Resizing draws too, so a new chart gets its size while it is still empty.
    if (chart.width !== width || chart.height !== height) chart.resize(width, height);
    const [kept, fresh] = [chart.data.datasets, datasets(drawn, panel.stacked)];
    chart.data.datasets = fresh.map((set, at) => Object.assign(kept[at] ?? {}, set));
    const stylesFor = JSON.stringify([optionsFor, fresh.map((set) => ({ ...set, data: null }))]);
    if (stylesFor === this.#stylesFor) this.#redraw(hasMoved);
    else chart.update('none');
    this.#stylesFor = stylesFor;
  }

  /** A whole update makes Chart.js work out every option anew, which costs more than drawing. */
  #redraw(withAxes: boolean): void {
    const chart = this.#chart;
    const controllers = chart.getSortedVisibleDatasetMetas().map(({ controller }) => controller);
    for (const controller of controllers) controller.buildOrUpdateElements();
    if (withAxes) {
      layouts.update(chart, chart.width, chart.height);
      for (const scale of Object.values(chart.scales)) scale.configure();
    }
    for (const controller of controllers) controller.update('none');
    chart.draw();
  }

  destroy(): void {
    this.#chart.destroy();
  }
}

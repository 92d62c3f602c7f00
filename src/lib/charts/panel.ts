// One of a run's panels. All share their margins, so that a time is at the same place in each.

import { layouts, type ChartOptions, type Plugin } from 'chart.js';
import type { Panel } from '$lib/backend/types';
import { clock, compact } from '$lib/text/quantities';
import { drawBands, drawLimits, type TimeAxis } from './annotations';
import { drawLines } from './lines';
import type { Palette } from './palette';
import { Chart } from './setup';
import { peakOf, reachableLimit, strokes, type Stroke, type Trace } from './traces';

export const MARGIN = { left: 40, right: 22 };
/** Room above a limit for its label. */
const HEADROOM = 1.1;
/** Room above the data for the name of a limit that is left out. */
const ROOM_FOR_NAME = 1.175;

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

const STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400];

/** Each keeps its lowest and its highest point, which makes one point for each pixel. */
export const stepsFor = (width: number): number =>
  Math.max(1, Math.ceil((width - MARGIN.left - MARGIN.right) / 2));

export function timeTicks({ from, to }: Pick<TimeAxis, 'from' | 'to'>, most: number): number[] {
  const step = STEPS.find((seconds) => (to - from) / seconds <= most) ?? to - from;
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, at) => (first + at) * step);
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
        type: 'linear',
        min: 0,
        beginAtZero: true,
        max: panel.max ?? undefined,
        grid: { color: palette.grid, drawTicks: false },
        border: { display: false },
        ticks: {
          ...ticks,
          autoSkip: false,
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
  #chart: Chart;
  #scene?: PanelScene;
  #drawn: Stroke[] = [];
  readonly #extent: Extent = { from: 0, to: 1, top: 1, width: 0 };
  #optionsFor = '';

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
      afterDraw: (chart) => {
        if (!this.#scene) return;
        const { panel, palette } = this.#scene;
        drawLines(chart, this.#drawn, panel.stacked, !image);
        drawLimits(chart, panel.limits, palette);
      },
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
    this.#drawn = drawn;
    const optionsFor = [palette.paper, panel.max, width, height].join();
    if (optionsFor === this.#optionsFor) return this.#redraw(hasMoved);
    this.#optionsFor = optionsFor;
    chart.options = options(scene, this.#extent);
    const pixels = () => [chart.canvas.width, chart.canvas.height].join();
    const before = pixels();
    chart.resize(width, height);
    // Resizing updates too, but only if the canvas changes.
    if (pixels() === before) chart.update('none');
  }

  /** A whole update makes Chart.js work out every option anew, which costs more than drawing. */
  #redraw(withAxes: boolean): void {
    const chart = this.#chart;
    if (withAxes) {
      layouts.update(chart, chart.width, chart.height);
      for (const scale of Object.values(chart.scales)) scale.configure();
    }
    chart.draw();
  }

  destroy(): void {
    this.#chart.destroy();
  }
}

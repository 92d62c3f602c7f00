// Every shape with 1, 3 and 12 long names, in each size: no two texts touch, and none is cut off.

import { expect, test } from 'vitest';
import type { FigureData, FigurePlot, FigureShape } from '$lib/backend/types';
import { overlap, type Box } from './boxes';
import { drawFigure, figureHeight, type Frame } from './figure';
import type { Context } from './surface';

/** A context that notes where each text lands. Letters are as wide as Inter's wider ones. */
function noting() {
  const texts: (Box & { text: string })[] = [];
  let state = { x: 0, y: 0, scale: 1, turn: 0, font: '10px', textAlign: 'left', textBaseline: '' };
  const saved: (typeof state)[] = [];
  const size = () => Number(/([\d.]+)px/.exec(state.font)?.[1]);
  const width = (text: string) =>
    [...text].reduce((sum, it) => sum + (it > '\u2fff' ? 1 : 0.58) * size(), 0);
  const methods: Record<string, unknown> = {
    save: () => saved.push({ ...state }),
    restore: () => (state = saved.pop() ?? state),
    scale: (by: number) => (state.scale *= by),
    rotate: (by: number) => (state.turn += by),
    translate: (x: number, y: number) => (
      (state.x += x * state.scale),
      (state.y += y * state.scale)
    ),
    measureText: (text: string) => ({ width: width(text) }),
    fillText(text: string, x: number, y: number) {
      const { scale, turn, textAlign, textBaseline } = state;
      const [dx, dy] = [(width(text) * scale) / 2, size() * 0.42 * scale];
      const across = x * scale + ({ center: 0, right: -dx }[textAlign] ?? dx);
      const down = y * scale + ({ middle: 0, top: dy }[textBaseline] ?? -dy);
      const box = turn
        ? { x: state.x + down, y: state.y - across, dx: dy, dy: dx }
        : { x: state.x + across, y: state.y + down, dx, dy };
      if (text) texts.push({ text, ...box });
    },
  };
  const ctx = new Proxy({} as Context, {
    get: (_, key: string) => methods[key] ?? Reflect.get(state, key) ?? (() => {}),
    set: (_, key, value) => Reflect.set(state, key, value),
  });
  return { ctx, texts };
}

const nameOf = (at: number) =>
  at % 2
    ? `调优后的数据库，两个同步备库 ${at}`
    : `PostgreSQL ${at} with two synchronous standbys and rare checkpoints`;

function plotOf(shape: FigureShape, count: number, title: string): FigurePlot {
  const isRanked = ['bars', 'groups', 'shares'].includes(shape);
  const places = shape === 'bars' ? [0] : isRanked ? [0, 1, 2, 3] : [1, 16, 256, 1024];
  const lines = Array.from({ length: count }, (_, line) => ({
    key: nameOf(line),
    label: nameOf(line),
    look: { hue: line, shade: 0, shades: 1, marker: line, colour: null },
    dots: [],
    trace: places.map((x): [number, number] => [x, 1000 * line + x]),
    points: (shape === 'series' ? [] : places).map((x, at) => {
      const hasFailed = (line + at) % 5 === 3 && shape !== 'shares';
      const y = shape === 'shares' ? 100 / count : 123_456 * (at + 1) + 9000 * line;
      return {
        place: String(x),
        x,
        y: hasFailed ? null : y,
        interval: null,
        runs: hasFailed ? [] : [y * 0.98, y * 1.02],
        failed: +hasFailed,
        incomplete: 0,
        failure: hasFailed ? 'out of memory' : null,
        tag: shape === 'curves' ? null : '1,024 clients',
        verdict: 'load generator',
        note: line + at ? null : 'Checkpoints become rarer from here, so throughput rises again',
      };
    }),
  }));
  const time = {
    topic: null,
    stacked: false,
    max: null,
    warmup_label: 'warm-up',
    marks: [],
    run: null,
  };
  return {
    key: title,
    title,
    shape,
    x_label: 'Clients (log scale)',
    x_values: { series: [-100, 1024], path: [], scatter: [] }[shape as string] ?? places,
    x_names: places.map((x) => (isRanked ? `oltp_update_non_index ${x}` : String(x))),
    x_logarithmic: shape === 'curves',
    y_label: 'Transactions per second, per 1,000 USD a year (higher is better)',
    y_logarithmic: false,
    scale: null,
    lines,
    limits: [],
    fit: null,
    time: shape === 'series' ? time : null,
  };
}

function figureOf(shape: FigureShape | 'table', count: number, titles: string[]): FigureData {
  const names = Array.from({ length: count }, (_, at) => nameOf(at));
  const cell = (text: string) => ({ text, value: null, tone: 'plain' as const });
  return {
    title: nameOf(0).repeat(2),
    subtitle: nameOf(1),
    plots: shape === 'table' ? [] : titles.map((title) => plotOf(shape, count, title)),
    columns: shape === 'series' ? 1 : null,
    table: {
      caption: '',
      keys: 1,
      columns: ['Setting', ...names].map((title) => ({ title, numeric: false })),
      rows: titles.map((title) => [title, ...names].map(cell)),
    },
    verdicts: [],
    notices: [],
    caveats: [names.join(', ')],
    conditions: names,
  } as unknown as FigureData;
}

const SHAPES = [
  'curves',
  'bars',
  'groups',
  'path',
  'scatter',
  'shares',
  'series',
  'table',
] as const;
const CASES: [titles: string[], Frame][] = [
  [[''], { width: 640, dark: false }],
  [['oltp_insert', 'oltp_read_write', 'oltp_point_select'], { width: 900, dark: true }],
  [[''], { width: 1280, height: 720, dark: false }],
];

test.each(SHAPES)('%s: nothing overlaps or is cut off', (shape) => {
  for (const count of [1, 3, 12]) {
    for (const [titles, frame] of CASES) {
      const [figure, { ctx, texts }] = [figureOf(shape, count, titles), noting()];
      const height = figureHeight(figure, frame, ctx);
      drawFigure(ctx, figure, frame);
      const faults = texts.flatMap(({ text, x, y, dx, dy }, at) => [
        ...(x < dx || y < dy || x + dx > frame.width || y + dy > height
          ? [`${text} is cut off`]
          : []),
        ...texts
          .slice(0, at)
          .filter((other) => overlap({ x, y, dx, dy }, other))
          .map((other) => `${text} touches ${other.text}`),
      ]);
      expect(faults, `${count} lines, ${frame.width} wide`).toEqual([]);
      const written = texts.map(({ text }) => text).join('');
      expect(written.includes('Checkpoints')).toBe(shape !== 'series' && shape !== 'table');
    }
  }
});

test('runs side by side are named once, above their columns', () => {
  const runs = [nameOf(0), nameOf(1)];
  const titles = ['Throughput', 'CPU · local'].flatMap((it) => runs.map((run) => `${it} · ${run}`));
  const figure = { ...figureOf('series', 1, titles), title: '', subtitle: '', columns: 2 };
  figure.plots.forEach((plot, at) => {
    Object.assign(plot, { y_label: '%', time: { ...plot.time, run: runs[at % 2] } });
  });
  const { ctx, texts } = noting();
  drawFigure(ctx, figure, { width: 1280, dark: false });
  const times = (words: string) => texts.filter(({ text }) => text === words).length;
  expect([runs[1], 'Throughput (%)', 'CPU · local (%)'].map(times)).toEqual([1, 2, 2]);
  expect(texts.filter((it, at) => texts.slice(0, at).some((other) => overlap(it, other)))).toEqual(
    [],
  );
});

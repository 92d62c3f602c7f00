import type { PointStyle } from 'chart.js';

export interface Palette {
  paper: string;
  ink: string;
  soft: string;
  faint: string;
  grid: string;
  axis: string;
  warn: string;
  bad: string;
  series: string[];
}

// The series are Okabe and Ito's colours, then Paul Tol's; both sets survive colour blindness.
const light: Palette = {
  paper: '#ffffff',
  ink: '#181c25',
  soft: '#555d6e',
  faint: '#6b7384',
  grid: '#eaecf1',
  axis: '#aab1bf',
  warn: '#9a5b00',
  bad: '#c2332b',
  // prettier-ignore
  series: [
    '#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9',
    '#332288', '#882255', '#999933', '#44aa99', '#aa4499', '#555555',
  ],
};

const dark: Palette = {
  paper: '#171a21',
  ink: '#e7e9ee',
  soft: '#a6adbb',
  faint: '#868e9f',
  grid: '#262b36',
  axis: '#4d5567',
  warn: '#e8b04f',
  bad: '#f5837b',
  // prettier-ignore
  series: [
    '#4aa8e8', '#f5853f', '#2fc497', '#e394c0', '#f0c04a', '#a5dbf7',
    '#9d8df1', '#e0697f', '#bbcc33', '#6fd0c0', '#cf7ae0', '#bbbbbb',
  ],
};

export const paletteFor = (isDark: boolean): Palette => (isDark ? dark : light);

export const seriesColour = ({ series, ink }: Palette, index: number): string =>
  series[index % series.length] ?? ink;

/** A hex colour with an opacity from 0 to 1. */
export const faded = (colour: string, opacity: number): string =>
  colour +
  Math.round(opacity * 255)
    .toString(16)
    .padStart(2, '0');

export interface LineStyle {
  colour: string;
  fill: string;
  dash: number[];
  pointStyle: PointStyle;
  rotation: number;
  /** Evens out the apparent size of the shapes. */
  scale: number;
}

const MARKERS: [PointStyle, rotation: number, scale: number][] = [
  ['circle', 0, 1],
  ['rect', 0, 1.25],
  ['triangle', 0, 1.25],
  ['rectRot', 0, 1.25],
  ['triangle', 180, 1.25],
  ['triangle', 90, 1.25],
];
const DASHES = [[], [7, 4], [2, 4], [10, 3, 2, 3]];

/** Colour is never the only difference: six shapes, then the same ones hollow on dashed lines. */
export function lineStyle(palette: Palette, index: number): LineStyle {
  const [pointStyle, rotation, scale] = MARKERS[index % MARKERS.length] ?? ['circle', 0, 1];
  const round = Math.floor(index / MARKERS.length);
  const colour = seriesColour(palette, index);
  const dash = DASHES[round % DASHES.length] ?? [];
  return { colour, fill: round % 2 ? palette.paper : colour, dash, pointStyle, rotation, scale };
}

/** In a legend, what stands for a bar or a filled area. */
export function areaStyle(fill: string): LineStyle {
  return { colour: 'transparent', fill, dash: [], pointStyle: 'rect', rotation: 0, scale: 1.9 };
}

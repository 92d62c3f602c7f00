import type { PointStyle } from 'chart.js';
import type { Look } from '$lib/backend/types';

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

export interface Channels {
  red: number;
  green: number;
  blue: number;
  /** From 0 to 1. */
  opacity: number;
}

export function channelsOf(colour: string): Channels {
  const byte = (at: number) => parseInt(colour.slice(at, at + 2) || 'ff', 16);
  return { red: byte(1), green: byte(3), blue: byte(5), opacity: byte(7) / 255 };
}

export interface LineStyle {
  colour: string;
  fill: string;
  dash: number[];
  pointStyle: PointStyle;
  rotation: number;
  /** Evens out the apparent size of the shapes. */
  scale: number;
  /** In a legend, the colour of the bar on which the marker stands. */
  bar?: string;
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
/** Among more shades of one hue, neighbours look alike, so they differ in their dashes too. */
const MOST_CLEAR_SHADES = 5;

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

/** `share` of the way from one hex colour to another. */
export function mixed(from: string, to: string, share: number): string {
  const [a, b] = [channelsOf(from), channelsOf(to)];
  const channel = (name: keyof Channels) =>
    Math.round(a[name] + (b[name] - a[name]) * share)
      .toString(16)
      .padStart(2, '0');
  return `#${channel('red')}${channel('green')}${channel('blue')}`;
}

/** How far the lightest shade goes towards white, and the darkest towards black. */
function shadeRange(palette: Palette, shades: number): [number, number] {
  if (palette === dark) return shades > 2 ? [-0.65, 0.38] : [-0.3, 0.27];
  return shades > 2 ? [-0.45, 0.68] : [-0.28, 0.36];
}

export function colourOf(palette: Palette, { hue, shade, shades, colour }: Look): string {
  const base = seriesColour(palette, hue);
  if (colour || shades < 2) return colour ?? base;
  const [lightest, darkest] = shadeRange(palette, shades);
  const depth = lightest + ((darkest - lightest) * shade) / (shades - 1);
  return mixed(base, depth < 0 ? '#ffffff' : '#000000', Math.abs(depth));
}

/** A line's colour, moved towards the ink until small words in it can be read. */
export const inkOf = (palette: Palette, look: Look): string =>
  mixed(colourOf(palette, look), palette.ink, 0.3);

export function styleOf(palette: Palette, look: Look): LineStyle {
  const [style, colour] = [lineStyle(palette, look.marker), colourOf(palette, look)];
  const dash = look.shades > MOST_CLEAR_SHADES ? DASHES[look.shade % DASHES.length] : style.dash;
  const fill = style.fill === palette.paper ? palette.paper : colour;
  return { ...style, colour, fill, dash: dash ?? [] };
}

/** Ink or paper, whichever can be read on a fill. */
export function onFill(fill: string): string {
  const { red, green, blue } = channelsOf(fill);
  return 0.299 * red + 0.587 * green + 0.114 * blue > 150 ? light.ink : light.paper;
}

/** The line's marker as it stands on its bars, so that they too differ in more than colour. */
export function barStyle(palette: Palette, look: Look): LineStyle {
  const [style, bar] = [styleOf(palette, look), colourOf(palette, look)];
  const colour = onFill(bar);
  return { ...style, bar, colour, fill: style.fill === palette.paper ? bar : colour };
}

/** Viridis, whose order survives colour blindness and grey print. */
const RAMP = ['#fde725', '#7ad151', '#22a884', '#2a788e', '#414487', '#5c1a6b'];

export function rampColour({ shade, shades, colour }: Look): string {
  const place = (shade / Math.max(1, shades - 1)) * (RAMP.length - 1);
  const [from = '', to = from] = RAMP.slice(Math.floor(place));
  return colour ?? mixed(from, to, place % 1);
}

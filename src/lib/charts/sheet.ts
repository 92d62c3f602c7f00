// The pixels that a raster brush paints, and their way onto a chart. All charts share one sheet,
// so that a redraw allocates no picture.

import type { Brush } from './brush';
import { RasterBrush } from './raster';
import type { Chart } from './setup';

/** Around the plot, for the width of a line on its edge. */
const BORDER = 2;

let bytes = new Uint8ClampedArray();
/** Pixels that are put on a canvas replace what is there, so they go by way of this one. */
let carrier: HTMLCanvasElement | undefined;

function blank(width: number, height: number): ImageData {
  const length = 4 * width * height;
  if (bytes.length < length) bytes = new Uint8ClampedArray(length);
  return new ImageData(bytes.subarray(0, length).fill(0), width, height);
}

function carry(picture: ImageData): HTMLCanvasElement {
  carrier ??= document.createElement('canvas');
  if (carrier.width < picture.width) carrier.width = picture.width;
  if (carrier.height < picture.height) carrier.height = picture.height;
  carrier.getContext('2d')?.putImageData(picture, 0, 0);
  return carrier;
}

export function rasterize(chart: Chart, paint: (brush: Brush) => void): void {
  const { ctx, chartArea, currentDevicePixelRatio: ratio } = chart;
  const left = Math.floor((chartArea.left - BORDER) * ratio);
  const top = Math.floor((chartArea.top - BORDER) * ratio);
  const width = Math.ceil((chartArea.right + BORDER) * ratio) - left;
  const height = Math.ceil((chartArea.bottom + BORDER) * ratio) - top;
  if (!(width > 0 && height > 0)) return;
  const picture = blank(width, height);
  paint(new RasterBrush(picture, { left, top, ratio }));
  ctx.save();
  ctx.resetTransform();
  ctx.drawImage(carry(picture), 0, 0, width, height, left, top, width, height);
  ctx.restore();
}

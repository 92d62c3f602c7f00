// Paints dense lines straight into pixels, where a canvas without a GPU takes too long over their
// jagged paths. A line over time never turns back, so it covers one span of any upright strip.

import type { Brush, Piece } from './brush';
import { channelsOf, type Channels } from './palette';

/** In each column of pixels. They smooth a steep edge. */
const STRIPS = 8;
const FAINTEST = 1 / 512;

export interface Picture {
  width: number;
  height: number;
  /** As in an `ImageData`. */
  data: Uint8ClampedArray;
}

/** Where a picture's corner is on the canvas, in pixels, and how many of them make a point. */
export interface Placement {
  left: number;
  top: number;
  ratio: number;
}

export class RasterBrush implements Brush {
  readonly #picture: Picture;
  readonly #placement: Placement;
  /** By strip: the span of the shape that is being outlined. */
  readonly #tops: Float64Array;
  readonly #bottoms: Float64Array;
  /** By row of one column: how much more of it is covered than of the row above. */
  readonly #changes: Float64Array;
  #firstStrip = Infinity;
  #lastStrip = -Infinity;

  constructor(picture: Picture, placement: Placement) {
    this.#picture = picture;
    this.#placement = placement;
    this.#tops = new Float64Array(picture.width * STRIPS).fill(Infinity);
    this.#bottoms = new Float64Array(picture.width * STRIPS).fill(-Infinity);
    this.#changes = new Float64Array(picture.height + 2);
  }

  fill(upper: Piece[], lower: Piece[], colour: string): void {
    for (const piece of [...upper, ...lower]) {
      let before = piece[0];
      for (const pixel of piece) {
        this.#edge(before.x, before.y, pixel.x, pixel.y);
        before = pixel;
      }
    }
    this.#paint(channelsOf(colour));
  }

  /** With flat ends and bevelled corners. Piece by piece, or a narrow gap would be bridged. */
  stroke(pieces: Piece[], width: number, colour: string): void {
    const channels = channelsOf(colour);
    for (const piece of pieces) {
      this.#outline(piece, width / 2);
      this.#outline(piece, -width / 2);
      this.#paint(channels);
    }
  }

  /** From the line's start to its end, at `distance` to one side of it. */
  #outline(piece: Piece, distance: number): void {
    let before = piece[0];
    let { x: penX, y: penY } = before;
    for (const pixel of piece) {
      const across = pixel.x - before.x;
      const down = pixel.y - before.y;
      if (!across && !down) continue;
      const share = distance / Math.sqrt(across * across + down * down);
      const startX = before.x + down * share;
      const startY = before.y - across * share;
      this.#edge(penX, penY, startX, startY);
      penX = startX + across;
      penY = startY + down;
      this.#edge(startX, startY, penX, penY);
      before = pixel;
    }
    this.#edge(penX, penY, before.x, before.y);
  }

  /** Widens the span of each strip whose middle it crosses. */
  #edge(fromX: number, fromY: number, toX: number, toY: number): void {
    const { left, top, ratio } = this.#placement;
    const start = (fromX * ratio - left) * STRIPS - 0.5;
    const end = (toX * ratio - left) * STRIPS - 0.5;
    const first = Math.max(0, Math.ceil(Math.min(start, end)));
    const last = Math.min(this.#tops.length - 1, Math.floor(Math.max(start, end)));
    if (first > last || start === end) return;
    const slope = ((toY - fromY) * ratio) / (end - start);
    for (let strip = first; strip <= last; strip++) {
      const y = fromY * ratio - top + (strip - start) * slope;
      if (y < (this.#tops[strip] ?? y)) this.#tops[strip] = y;
      if (y > (this.#bottoms[strip] ?? y)) this.#bottoms[strip] = y;
    }
    this.#firstStrip = Math.min(this.#firstStrip, first);
    this.#lastStrip = Math.max(this.#lastStrip, last);
  }

  /** Paints the spans, and forgets them. */
  #paint(channels: Channels): void {
    const [first, last] = [this.#firstStrip, this.#lastStrip];
    for (let column = Math.floor(first / STRIPS); column * STRIPS <= last; column++) {
      this.#paintColumn(column, channels);
    }
    this.#tops.fill(Infinity, first, last + 1);
    this.#bottoms.fill(-Infinity, first, last + 1);
    [this.#firstStrip, this.#lastStrip] = [Infinity, -Infinity];
  }

  #paintColumn(column: number, channels: Channels): void {
    const { width, height, data } = this.#picture;
    let firstRow = height;
    let lastRow = -1;
    for (let strip = column * STRIPS; strip < (column + 1) * STRIPS; strip++) {
      const top = Math.max(0, this.#tops[strip] ?? 0);
      const bottom = Math.min(height, this.#bottoms[strip] ?? 0);
      if (top >= bottom) continue;
      firstRow = Math.min(firstRow, this.#change(top, 1 / STRIPS));
      lastRow = Math.max(lastRow, this.#change(bottom, -1 / STRIPS) + 1);
    }
    let covered = 0;
    for (let row = firstRow; row <= lastRow; row++) {
      covered += this.#changes[row] ?? 0;
      this.#changes[row] = 0;
      if (covered > FAINTEST) blend(data, 4 * (row * width + column), channels, covered);
    }
  }

  /** From `y` down, `share` more of the column is covered. Gives the row of `y`. */
  #change(y: number, share: number): number {
    const row = Math.floor(y);
    this.#changes[row] = (this.#changes[row] ?? 0) + share * (row + 1 - y);
    this.#changes[row + 1] = (this.#changes[row + 1] ?? 0) + share * (y - row);
    return row;
  }
}

/** Porter and Duff's "source over". */
function blend(data: Uint8ClampedArray, at: number, colour: Channels, covered: number): void {
  const own = colour.opacity * covered;
  const opacity = own + ((data[at + 3] ?? 0) / 255) * (1 - own);
  const share = own / opacity;
  data[at] = colour.red * share + (data[at] ?? 0) * (1 - share);
  data[at + 1] = colour.green * share + (data[at + 1] ?? 0) * (1 - share);
  data[at + 2] = colour.blue * share + (data[at + 2] ?? 0) * (1 - share);
  data[at + 3] = 255 * opacity;
}

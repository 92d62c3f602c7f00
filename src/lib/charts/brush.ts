// What lines over time are painted with, and the brush that paints them as a context's paths.

import type { Context } from './surface';

export interface Pixel {
  x: number;
  y: number;
}

/** The pixels between two gaps, from left to right. */
export type Piece = [Pixel, ...Pixel[]];

/** Colours are hex, with or without an opacity. */
export interface Brush {
  /** Each piece of `upper` has one in `lower` that begins and ends where it does. */
  fill(upper: Piece[], lower: Piece[], colour: string): void;
  stroke(pieces: Piece[], width: number, colour: string): void;
}

/** Among so many points round corners cannot be seen, and they are slow to draw. */
const DENSE = 100;

export const isDense = (pieces: Piece[]): boolean =>
  pieces.reduce((points, piece) => points + piece.length, 0) > DENSE;

export class PathBrush implements Brush {
  readonly #ctx: Context;

  constructor(ctx: Context) {
    this.#ctx = ctx;
  }

  fill(upper: Piece[], lower: Piece[], colour: string): void {
    const ctx = this.#ctx;
    ctx.fillStyle = colour;
    ctx.beginPath();
    upper.forEach((piece, at) => {
      this.#follow(piece);
      for (const { x, y } of lower[at]?.toReversed() ?? []) ctx.lineTo(x, y);
      ctx.closePath();
    });
    ctx.fill();
  }

  stroke(pieces: Piece[], width: number, colour: string): void {
    const ctx = this.#ctx;
    ctx.strokeStyle = colour;
    ctx.lineWidth = width;
    ctx.lineJoin = isDense(pieces) ? 'bevel' : 'round';
    ctx.beginPath();
    for (const piece of pieces) this.#follow(piece);
    ctx.stroke();
  }

  #follow(piece: Piece): void {
    this.#ctx.moveTo(piece[0].x, piece[0].y);
    for (const { x, y } of piece.slice(1)) this.#ctx.lineTo(x, y);
  }
}

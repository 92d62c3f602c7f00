import { PNG } from 'pngjs';

/** A decoded image. Decoding fails unless the file is a whole PNG. */
export function readPng(bytes: Buffer) {
  const { width, height, data } = PNG.sync.read(bytes);
  return {
    width,
    height,
    /** Counts the opaque pixels of a colour between two shares of the height. */
    pixels(hex: string, from = 0, to = 1): number {
      const wanted = parseInt(`${hex.slice(1)}ff`, 16);
      let found = 0;
      for (let at = Math.floor(height * from) * width; at < Math.floor(height * to) * width; at++) {
        if (data.readUInt32BE(at * 4) === wanted) found++;
      }
      return found;
    },
  };
}

import { expect, test } from 'vitest';
import { lineStyle, paletteFor } from './palette';

test.each([false, true])('twelve lines differ by colour and also by marker (dark: %s)', (dark) => {
  const styles = Array.from({ length: 12 }, (_, index) => lineStyle(paletteFor(dark), index));
  const markers = styles.map((it) => `${it.pointStyle} ${it.rotation} ${it.fill === it.colour}`);
  expect(new Set(styles.map(({ colour }) => colour)).size).toBe(12);
  expect(new Set(markers).size).toBe(12);
});

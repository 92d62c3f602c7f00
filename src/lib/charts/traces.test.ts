import { expect, test } from 'vitest';
import { paletteFor } from './palette';
import { reachableLimit, stack, strokes, traces, within } from './traces';

const palette = paletteFor(false);
const WHOLE = { from: 0, to: 10 };
const line = (values, first = 1) => values.map((value, at) => [first + at, value]);
const panel = (topic, lines) => ({
  topic,
  stacked: topic === 'waits',
  lines: Object.entries(lines).map(([label, values]) => ({ label, points: line(values) })),
});

test('wait classes keep their order and colour, whichever of them a run has', () => {
  const some = traces(
    panel('waits', { client: [1], read: [0], lock: [1], cpu: [0] }),
    undefined,
    palette,
  );
  const [lock] = traces(panel('waits', { lock: [1] }), undefined, palette);
  expect(some.map(({ label }) => label)).toEqual(['cpu', 'lock', 'client']);
  expect(some.map(({ muted }) => muted)).toEqual([false, false, true]);
  expect(lock.colour).toBe(some[1].colour);
});

test('a layer that begins late lies on the others, and only a second without any is a gap', () => {
  expect(stack([line([5], 3), line([1, null, 2])])).toEqual([
    line([0, null, 5]),
    line([1, null, 7]),
  ]);
});

test('an overlaid stack is one line from zero, without idle clients', () => {
  const own = panel('waits', { cpu: [10], lock: [10] });
  const other = panel('waits', { cpu: [1], log: [2], client: [50] });
  const drawn = strokes(traces(own, other, palette), true, WHOLE, 100);
  expect(drawn.map(({ overlaid, points }) => [overlaid, points[0][1]])).toEqual([
    [false, 10],
    [false, 20],
    [true, 3],
  ]);
});

test("an overlaid line shares its namesake's colour, and one without a namesake has its own", () => {
  const other = panel('disk_wait', { sdb: [3], vda: [2] });
  const [vda, sdb] = traces(panel('disk_wait', { vda: [1] }), other, palette);
  expect([vda.own, vda.overlaid, sdb.own, sdb.overlaid]).toEqual([
    line([1]),
    line([2]),
    undefined,
    line([3]),
  ]);
  expect(sdb.colour).not.toBe(vda.colour);
});

test('a zoom keeps the points that carry a line to its edges, and no others', () => {
  expect(within(line([1, 2, 3, 4, 5]), 2, 4)).toEqual(line([2, 3, 4], 2));
  expect(within(line([1, 2, 3, 4, 5], 0.5), 2, 3)).toEqual(line([2, 3, 4], 1.5));
});

test('the axis makes room for a near limit, and not for one that would flatten the data', () => {
  const drawn = [{ points: line([60, null, 90]) }];
  expect(reachableLimit([{ value: 140 }, { value: 4000 }], drawn)).toBe(140);
  expect(reachableLimit([{ value: 4000 }], drawn)).toBe(0);
});

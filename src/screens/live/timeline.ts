import type { Mark, Panel, RunReport, Summary, TimelineUpdate, Verdict } from '$lib/backend/types';
import { indexAt, type Point } from '$lib/charts/points';
import { hasFixedLength } from '$lib/runs/shape';

export interface Timeline {
  panels: Panel[];
  marks: Mark[];
  /** 0 unless the run is long. Its panels then have only their last minutes. */
  paging: number;
  summary?: Summary;
  recentVerdict?: Verdict | null;
}

export const emptyTimeline = (): Timeline => ({ panels: [], marks: [], paging: 0 });

export const hasLines = ({ panels }: Timeline): boolean => panels.some(({ lines }) => lines.length);

function upsert<Item>(
  old: Item[],
  fresh: Item[],
  key: keyof Item,
  join: (a: Item, b: Item) => Item,
) {
  const items = new Map(old.map((item) => [item[key], item]));
  for (const item of fresh) {
    const before = items.get(item[key]);
    items.set(item[key], before ? join(before, item) : item);
  }
  return [...items.values()];
}

/** In place, because there are too many to copy each second. */
function addPoints(points: Point[], fresh: Point[]): Point[] {
  for (const point of fresh) {
    const index = indexAt(points, point[0]);
    points.splice(index, points[index]?.[0] === point[0] ? 1 : 0, point);
  }
  return points;
}

function extend(before: Panel, panel: Panel): Panel {
  const unchanged = panel.lines.every(({ points }) => !points.length);
  const notes = ({ missing, limits }: Panel) => JSON.stringify([missing, limits]);
  if (unchanged && notes(panel) === notes(before)) return before;
  const lines = upsert(before.lines, panel.lines, 'label', ({ label, points }, line) => ({
    label,
    points: addPoints(points, line.points),
  }));
  return { ...panel, lines };
}

/** Only what has changed becomes a new object, which is what redraws it. */
export function applyUpdate(timeline: Timeline, update: TimelineUpdate): Timeline {
  const { panels, marks } = update.paging === timeline.paging ? timeline : emptyTimeline();
  return {
    panels: upsert(panels, update.panels, 'id', extend),
    marks: update.marks.length ? upsert(marks, update.marks, 'id', (_, mark) => mark) : marks,
    paging: update.paging,
    summary: update.summary,
    recentVerdict: update.recent_verdict,
  };
}

/** The seconds that an axis needs for a run. One without a fixed length is given room to grow. */
export function lengthOf(run: RunReport, { panels }: Timeline): number {
  if (hasFixedLength(run)) return run.duration_seconds;
  const ofLoad = panels.filter(({ machine, node }) => !machine && !node);
  const ends = ofLoad.flatMap(({ lines }) => lines.map(({ points }) => points.at(-1)?.[0] ?? 0));
  const reached = Math.max(1, Math.ceil(Math.max(0, ...ends) - run.warmup_seconds));
  return run.status === 'running'
    ? 15 * 2 ** Math.max(0, Math.ceil(Math.log2(reached / 15)))
    : reached;
}

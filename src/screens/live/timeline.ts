import type { Mark, Panel, PanelTopic, Summary, TimelineUpdate } from '$lib/backend/types';
import { indexAt, type Point } from '$lib/charts/points';

export interface Timeline {
  panels: Panel[];
  marks: Mark[];
  summary?: Summary;
}

export const emptyTimeline = (): Timeline => ({ panels: [], marks: [] });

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

/** In place, because a long run's arrays are too large to copy each second. */
function addPoints(points: Point[], fresh: Point[]): Point[] {
  for (const point of fresh) {
    const index = indexAt(points, point[0]);
    points.splice(index, points[index]?.[0] === point[0] ? 1 : 0, point);
  }
  return points;
}

function extend(before: Panel, panel: Panel): Panel {
  const unchanged = panel.lines.every(({ points }) => !points.length);
  if (unchanged && panel.missing === before.missing) return before;
  const lines = upsert(before.lines, panel.lines, 'label', ({ label, points }, line) => ({
    label,
    points: addPoints(points, line.points),
  }));
  return { ...panel, lines };
}

/** Only what has changed becomes a new object, which is what redraws it. */
export function applyUpdate(timeline: Timeline, update: TimelineUpdate): Timeline {
  const marks = upsert(timeline.marks, update.marks, 'id', (_, mark) => mark);
  return {
    panels: upsert(timeline.panels, update.panels, 'id', extend),
    marks: JSON.stringify(marks) === JSON.stringify(timeline.marks) ? timeline.marks : marks,
    summary: update.summary,
  };
}

const ORDER: Record<PanelTopic, number> = {
  throughput: 0,
  latency: 1,
  errors: 2,
  cpu: 3,
  disk_throughput: 4,
  network: 5,
  disk_operations: 6,
  disk_wait: 7,
  disk_queue: 8,
  cores: 9,
  memory: 10,
  pressure: 11,
};

export interface PanelSection {
  machine: string | null;
  /** Whether it holds a machine's further panels, which come after every machine's first row. */
  detail: boolean;
  panels: Panel[];
}

/**
 * Symptoms first, then causes; the database's machines before the one that makes the load.
 * An `awaited` machine has its place before its first sample, so that the screen keeps still.
 */
export function sections(panels: Panel[], awaited: string[] = []): PanelSection[] {
  const rank = (machine: string | null) => (machine === null ? 0 : machine === 'local' ? 2 : 1);
  const machines = [...new Set([null, ...awaited, ...panels.map((panel) => panel.machine)])];
  machines.sort((a, b) => rank(a) - rank(b));
  const sorted = panels.toSorted((a, b) => ORDER[a.topic] - ORDER[b.topic]);
  return [false, true]
    .flatMap((detail) =>
      machines.map((machine) => ({
        machine,
        detail,
        panels: sorted.filter(
          (panel) => panel.machine === machine && ORDER[panel.topic] > ORDER.network === detail,
        ),
      })),
    )
    .filter((section) => section.panels.length || !section.detail);
}

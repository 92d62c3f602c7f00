// Where each panel goes: symptoms and main causes first, and like panels of several servers in a row.

import type { Panel, PanelTopic, TargetRecord } from '$lib/backend/types';
import { groupBy } from '$lib/runs/matrix';

export type Servers = Pick<TargetRecord, 'machines' | 'nodes'>;

export interface PanelRow {
  columns: number;
  /** A server that lacks the row's topic leaves its column empty. */
  panels: (Panel | undefined)[];
}

export interface PanelSection {
  id: 'overview' | 'engine' | 'machines' | 'generator';
  rows: PanelRow[];
}

const COLUMNS = 3;
const MOST_SIDE_BY_SIDE = 4;

const OVERVIEW: PanelTopic[] = [
  'throughput',
  'latency',
  'backlog',
  'service_time',
  'analytics',
  'throughput_by_type',
  'latency_by_type',
  'waits',
  'cpu',
  'disk_throughput',
  'disk_operations',
  'network',
  'wal',
  'replica_lag',
  'errors',
];

/** What makes two servers' panels, or two runs', the same measure. */
export const measureOf = ({ topic, title, unit }: Panel): string => `${topic}\n${title}\n${unit}`;

/** The primary's machine first. */
export const serverMachines = ({ machines, nodes }: Servers): string[] => [
  ...new Set([...nodes.flatMap(({ machine }) => machine ?? []), ...machines]),
];

/** The load's own panels keep their place before they have a point. */
export const hasContent = ({ lines, missing, topic }: Panel): boolean =>
  lines.length > 0 || missing !== null || topic === 'throughput' || topic === 'latency';

function chunks<Item>(items: Item[], size: number): Item[][] {
  const count = Math.ceil(items.length / size);
  return Array.from({ length: count }, (_, at) => items.slice(at * size, (at + 1) * size));
}

/** A measure of several servers gets a row, with a column for each. The others share rows. */
function arrange(panels: Panel[], all: Panel[], servers: Servers): PanelRow[] {
  const nodes = [
    ...servers.nodes.map(({ name }) => name),
    ...all.flatMap(({ node }) => node ?? []),
  ];
  const rows: PanelRow[] = [];
  let shared: PanelRow | undefined;
  // A row of their own, for their long legends.
  const byType: PanelRow = { columns: 2, panels: [] };
  for (const [, group] of groupBy(panels, measureOf)) {
    if (group[0]?.topic.endsWith('_by_type')) {
      if (!byType.panels.length) rows.push(byType);
      byType.panels.push(...group);
      continue;
    }
    if (group.length === 1) {
      if (!shared || shared.panels.length === COLUMNS) {
        rows.push((shared = { columns: COLUMNS, panels: [] }));
      }
      shared.panels.push(...group);
      continue;
    }
    const key = group[0]?.node ? 'node' : 'machine';
    const owners = [...new Set(key === 'node' ? nodes : serverMachines(servers))].filter((name) =>
      all.some((panel) => panel[key] === name),
    );
    const cells = owners.map((name) => group.find((panel) => panel[key] === name));
    cells.push(...group.filter((panel) => !cells.includes(panel)));
    const columns = cells.length > MOST_SIDE_BY_SIDE ? COLUMNS : cells.length;
    rows.push(...chunks(cells, columns).map((panels) => ({ columns, panels })));
  }
  if (shared?.panels.length === 2) shared.columns = 2;
  return rows.filter((row) => row.panels.some(Boolean));
}

/** The first row is the symptoms, and whichever single panel says most about them. */
function overviewOrder(panels: Panel[]): Panel[] {
  const third = (['backlog', 'analytics', 'waits', 'replica_lag', 'errors'] as const)
    .map(
      (topic) =>
        groupBy(
          panels.filter((panel) => panel.topic === topic),
          measureOf,
        )[0]?.[1],
    )
    .find((group) => group?.length === 1)?.[0];
  const rank = (panel: Panel) => (panel === third ? 1.5 : OVERVIEW.indexOf(panel.topic));
  return panels.toSorted((a, b) => rank(a) - rank(b));
}

/** What several servers have comes before what only one has, so that the columns are unbroken. */
const detailOrder = (panels: Panel[]): Panel[] =>
  groupBy(panels, measureOf)
    .toSorted(([, a], [, b]) => Math.min(b.length, 2) - Math.min(a.length, 2))
    .flatMap(([, group]) => group);

/** The panel that compares them comes first, and then each has a column. */
function ofLoadMachines(panels: Panel[], machines: string[]): PanelRow[] {
  const [common, own] = [panels.filter((it) => !it.machine), panels.filter((it) => it.machine)];
  return [
    ...common.map((panel) => ({ columns: 1, panels: [panel] })),
    ...arrange(detailOrder(own), own, { machines, nodes: [] }),
  ];
}

export function sections(
  panels: Panel[],
  servers: Servers,
  loadMachines = ['local'],
): PanelSection[] {
  const shown = panels.filter(hasContent);
  const machines = serverMachines(servers);
  const sectionOf = ({ topic, node, machine }: Panel): PanelSection['id'] => {
    if (!node && machine && loadMachines.includes(machine) && !machines.includes(machine))
      return 'generator';
    if (OVERVIEW.includes(topic)) return 'overview';
    return node
      ? 'engine'
      : machine || loadMachines.every((name) => machines.includes(name))
        ? 'machines'
        : 'generator';
  };
  return (['overview', 'engine', 'machines', 'generator'] as const)
    .map((id) => {
      const own = shown.filter((panel) => sectionOf(panel) === id);
      if (id === 'generator' && loadMachines.length > 1) {
        return { id, rows: ofLoadMachines(own, loadMachines) };
      }
      const order = id === 'overview' ? overviewOrder : detailOrder;
      return { id, rows: arrange(order(own), shown, servers) };
    })
    .filter(({ rows }) => rows.length);
}

/** Whose panel it is, where there is more than one that it could be. */
export function ownerLabel({ node, machine }: Panel, servers: Servers, target: string): string {
  if (node) {
    if (servers.nodes.length < 2) return '';
    return node.startsWith(`${target} `) ? node.slice(target.length + 1) : node;
  }
  const isAlone = machine === 'local' && serverMachines(servers).join() === 'local';
  return isAlone ? '' : (machine ?? '');
}

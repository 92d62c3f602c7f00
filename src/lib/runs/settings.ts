// The settings that runs found on their servers, side by side.

import type { RunReport, SessionReport } from '$lib/backend/types';
import { numberOf } from './attempts';
import { groupBy } from './matrix';

export interface SettingsColumn {
  contender: string;
  unsafe: string[];
  /** What tells it from its contender's other columns: its node, or its first run. */
  detail: string;
  values: Record<string, string>;
}

/** Only servers of one engine and one role are worth comparing. */
export interface SettingsGroup {
  title: string;
  columns: SettingsColumn[];
}

export interface SettingsRow {
  name: string;
  values: (string | undefined)[];
  differs: boolean;
}

/** A column for each distinct set of a contender's node. Those of `first` lead. */
export function settingsGroups(report: SessionReport, first?: RunReport): SettingsGroup[] {
  const all = [...(first ? [first] : []), ...report.runs].flatMap((run) =>
    Object.entries(run.tuning?.settings ?? {}).map(([node, key]) => {
      const { engine_name = run.target, nodes = [] } = report.targets[run.target] ?? {};
      const role = nodes.find(({ name }) => name === node)?.role ?? 'primary';
      const title = role === 'primary' ? engine_name : `${engine_name} ${role}`;
      return { run, node, key, title, primary: role === 'primary' };
    }),
  );
  const distinct = groupBy(all, ({ run, node, key }) => JSON.stringify([run.contender, node, key]))
    .flatMap(([, same]) => same.slice(0, 1))
    .sort((a, b) => +b.primary - +a.primary);
  return groupBy(distinct, ({ title }) => title).map(([title, members]) => ({
    title,
    columns: members.map(({ run, node, key }) => {
      const own = members.filter((other) => other.run.contender === run.contender);
      const detail = [
        own.some((other) => other.node !== node) && node,
        own.some((other) => other.node === node && other.key !== key) &&
          `run ${numberOf(run, report)}`,
      ];
      return {
        contender: run.contender,
        unsafe: run.unsafe,
        detail: detail.filter(Boolean).join(', '),
        values: report.settings[key] ?? {},
      };
    }),
  }));
}

/** The settings whose name or values hold every word of the query. */
export function settingsRows(columns: SettingsColumn[], query: string): SettingsRow[] {
  const words = query.toLowerCase().split(/\s+/);
  return [...new Set(columns.flatMap(({ values }) => Object.keys(values)))]
    .sort((a, b) => a.localeCompare(b, 'en'))
    .map((name) => {
      const values = columns.map((column) => column.values[name]);
      return { name, values, differs: new Set(values).size > 1 };
    })
    .filter(({ name, values }) => {
      const text = [name, ...values].join('\n').toLowerCase();
      return words.every((word) => text.includes(word));
    });
}

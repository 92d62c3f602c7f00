// Planted against named, and the bar.

import { type Finding, table } from '../rounds';
import { ENGINES, type LabEngine } from './engines';
import type { Plant } from './plants';
import type { Trial } from './trial';

const BAR_PERCENT = 90;

export interface Result {
  engine: LabEngine;
  plant: Plant;
  /** Absent if the run failed. */
  trial?: Trial;
}

export function outcome({ plant, trial }: Result) {
  if (!trial) return 'failed';
  if (!trial.testimonies.every(({ holds }) => holds)) return 'did not bite';
  if (!trial.verdict) return 'no verdict';
  if (trial.verdict.kind === plant.kind) return 'right';
  return trial.verdict.kind === 'unknown' ? 'unknown' : 'wrong';
}

function spell(result: Result): string {
  const named = `\`${result.trial?.verdict?.kind}\``;
  const words: Record<string, string> = { right: named, unknown: named, wrong: `**${named}**` };
  const text = words[outcome(result)] ?? `**${outcome(result)}**`;
  return result.trial?.rated ? `${text} (rated)` : text;
}

export function plantedAgainstNamed(results: Result[]): string {
  const plants = [...new Set(results.map(({ plant }) => plant))];
  const named = (plant: Plant, engine: LabEngine) =>
    results.filter((each) => each.plant === plant && each.engine === engine).map(spell);
  return table(
    ['planted', 'right kind', ...ENGINES.map(({ name }) => `named on ${name}`)],
    plants.map((plant) => [
      plant.title,
      `\`${plant.kind}\``,
      ...ENGINES.map((engine) => named(plant, engine).join(', ') || 'not planted'),
    ]),
  );
}

/** A run that proves nothing stays in the total, so that it can never raise the score. */
export function score(set: string, results: Result[]): Finding[] {
  const count = (...wanted: ReturnType<typeof outcome>[]) =>
    results.filter((result) => wanted.includes(outcome(result))).length;
  const none = (measure: string, found: number): Finding => ({
    measure: `Lab, ${set} set: ${measure}`,
    dbdyno: String(found),
    bar: 'none',
    passed: found === 0,
  });
  return [
    {
      measure: `Lab, ${set} set: runs with the right kind`,
      dbdyno: `${count('right')} of ${results.length}`,
      bar: `at least ${BAR_PERCENT}%`,
      passed: results.length > 0 && 100 * count('right') >= BAR_PERCENT * results.length,
    },
    none('runs with neither that nor `unknown`', count('wrong', 'no verdict')),
    none('runs that failed or did not bite', count('failed', 'did not bite')),
  ];
}

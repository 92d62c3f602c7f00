// Bottlenecks planted in real servers, against what the verdict names. docs/lab.md has the method.

import { join } from 'node:path';
import type { Finding, Settings } from '../rounds';
import { Scope } from '../scope';
import { ENGINES, type LabEngine } from './engines';
import { PLANTS, type Plant } from './plants';
import { type Result, outcome, plantedAgainstNamed, score } from './score';
import { type Site, lacking, openPair, openSite } from './site';
import { SETS } from './sizes';
import { Bed } from './trial';

export { PLANTS, SETS };

export interface LabSettings {
  set: keyof typeof SETS;
  /** All of them, if empty. */
  plants: string[];
  keep?: string;
}

async function tryAll(site: Site, plants: Plant[], settings: Settings & LabSettings) {
  const { engine } = site;
  const results: Result[] = [];
  for (const size of SETS[settings.set]) {
    const bed = new Bed(settings.binary, site, size);
    for (const plant of plants) {
      const name = `${engine.id}-${plant.name}-${size.number}`;
      // Like a chessboard: half of the disks' ratings are declared, for each plant and engine alike.
      const declare = (ENGINES.indexOf(engine) + PLANTS.indexOf(plant) + size.number) % 2 === 0;
      const result: Result = { engine, plant };
      const started = performance.now();
      const notes: string[] = [];
      try {
        result.trial = await bed.try(plant, {
          declare,
          keepAs: settings.keep && join(settings.keep, name),
        });
        notes.push(result.trial.testimonies.map(({ text }) => text).join('; '));
        if (result.trial.verdict) notes.push(result.trial.verdict.summary);
      } catch (error) {
        notes.push((error as Error).message);
      }
      const seconds = ((performance.now() - started) / 1000).toFixed(0);
      console.error([`    ${name}, ${seconds} s: ${outcome(result)}`, ...notes].join('\n        '));
      results.push(result);
    }
  }
  return results;
}

async function tryOn(engine: LabEngine, plants: Plant[], settings: Settings & LabSettings) {
  const results: Result[] = [];
  for (const open of [openSite, openPair]) {
    const here = plants.filter(
      ({ only = engine.id, withStandby }) =>
        only === engine.id && open === (withStandby ? openPair : openSite),
    );
    if (here.length === 0) continue;
    const work = async (scope: Scope) => tryAll(await open(scope, engine), here, settings);
    results.push(...(await Scope.around(work)));
  }
  return results;
}

export async function lab(settings: Settings & LabSettings): Promise<Finding[]> {
  const skipped: string[] = [];
  const plants = PLANTS.filter(({ name, needs = [] }) => {
    if (settings.plants.length > 0 && !settings.plants.includes(name)) return false;
    const lack = needs.map(lacking).find(Boolean);
    if (lack) skipped.push(`Skipped \`${name}\`: it needs ${lack}.`);
    return !lack;
  });
  const results: Result[] = [];
  for (const engine of ENGINES) results.push(...(await tryOn(engine, plants, settings)));
  console.log(['', plantedAgainstNamed(results), ...skipped].join('\n\n').slice(1));
  return score(settings.set, results);
}

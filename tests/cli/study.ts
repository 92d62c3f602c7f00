// Runs a ready-made profile at a tiny scale.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import type { Profile } from '../../src/lib/backend/types';
import { type Lab, repository } from '../support';
import { plan } from './fixtures';
import { cliWith } from './labs';

/**
 * Keeps the contenders as they are, and one of the workloads. The labs must be restarted as often
 * as the plan says, and end as they were found.
 */
export async function runStudy(name: string, kind: string, labs: Record<string, Lab>) {
  const path = join(repository, 'profiles', `${name}.json`);
  const profile: Profile = JSON.parse(readFileSync(path, 'utf8'));
  const entry = profile.workloads.find((workload) => workload.kind === kind);
  const workloads = [{ ...entry, tables: 1, rows: 1000 }];
  const tiny = { ...profile, workloads, clients: [2], warmup: '0s', duration: '1s', repeats: 1 };

  const all = Object.values(labs);
  const targets = Object.entries(labs).map(([target, { instance }]) => [target, { instance }]);
  const cli = cliWith(all[0], Object.fromEntries(targets));
  const states = () => Promise.all(all.map((lab) => lab.state()));
  const found = await states();
  const due = (await plan(cli, tiny)).targets.map(({ target, restarts }) => [
    target,
    labs[target].primary.starts + restarts,
  ]);

  const report = await cli.json(['run', cli.profile(tiny)]);
  expect(report.runs.filter((run) => run.status !== 'ok')).toEqual([]);
  expect(await states()).toEqual(found);
  expect(due.map(([target]) => [target, labs[target].primary.starts])).toEqual(due);
  return report;
}

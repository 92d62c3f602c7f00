// Fixtures for tests that tune and restart servers.

import { readFileSync } from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import type { Restoration, SessionReport } from '../../src/lib/backend/types';
import {
  type Cli,
  type Engine,
  type Invocation,
  LAB_MACHINE,
  type Lab,
  type LabOptions,
  type Running,
  type Sshd,
  startLab,
} from '../support';
import { cliFor, own, reportOf, shared } from './fixtures';

type Standbys = LabOptions['standbys'];

/** Text that breaks out of any careless quoting. If it does, it leaves a file called `planted`. */
export const AWKWARD = `it's "a b"; $(touch planted) \`touch planted\` $HOME \\n # 中 -- '); \\`;

export function sharedLab(sshd: () => Promise<Sshd>, engine: Engine, standbys?: Standbys) {
  return shared(async () => startLab({ engine, sshd: await sshd(), standbys }));
}

export async function ownLab(sshd: () => Promise<Sshd>, engine: Engine, standbys?: Standbys) {
  return own(startLab({ engine, sshd: await sshd(), standbys }));
}

/** A CLI with these targets, whose machine is the lab's. */
export function cliWith(
  { sshd }: Pick<Lab, 'sshd'>,
  targets: Record<string, string | object>,
): Cli {
  const cli = cliFor();
  cli.inventory(targets, { [LAB_MACHINE]: sshd.machine });
  // A test that fails must leave no cgroup behind, and no knob for the next test to meet.
  onTestFinished(async ({ task }) => {
    if (task.result?.state !== 'fail') return;
    await cli.killAll();
    await cli.run(['restore']);
  });
  return cli;
}

/** A CLI whose target `db` is the lab. */
export function cliOn(lab: Lab, hooks: { before_run?: string; after_run?: string } = {}): Cli {
  return cliWith(lab, { db: { instance: lab.instance, ...hooks } });
}

/** A profile's `contenders` on `db`, by name. */
export function contenders(entries: Record<string, object>) {
  return {
    contenders: Object.entries(entries).map(([name, entry]) => ({ name, target: 'db', ...entry })),
  };
}

export function tuned(knobs: object) {
  return contenders({ Tuned: { knobs } });
}

/** Runs a profile in which some run must fail. */
export async function failing(cli: Cli, changes: object, invocation?: Invocation) {
  const outcome = await cli.run(['run', cli.profile(changes), '--json'], invocation);
  expect(outcome.status, outcome.stderr).toBe(1);
  return reportOf(outcome);
}

export function statusesOf(report: SessionReport): string[] {
  return report.runs.map((run) => run.status);
}

/** The settings that were recorded for one node of one run. */
export function settingsOf(report: SessionReport, run: number, node = 'db') {
  return report.settings[report.runs[run].tuning.settings[node]];
}

export async function crash(running: Running): Promise<void> {
  running.signal('SIGKILL');
  expect((await running.ended).status).toBeNull();
}

/** Demands that all is put back, and gives what that was. */
export async function restored(cli: Cli, invocation?: Invocation): Promise<string[]> {
  const { restored } = await cli.json<Restoration>(['restore'], invocation);
  return restored.map((leftover) => leftover.what);
}

export function linesOf(path: string): string[] {
  return readFileSync(path, 'utf8').trimEnd().split('\n');
}

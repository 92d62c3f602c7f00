// Ties servers and CLIs to the life of a test or a file, and reads what the CLI answers.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import type { Check, Plan, RunReport, SessionReport } from '../../src/lib/backend/types';
import { Cli, type Database, type Invocation, type Outcome, until } from '../support';

interface Stoppable {
  stop(): Promise<void>;
}

/** For runs that the test itself ends, so that a slow machine cannot make it miss its moment. */
export const ENDLESS = '10m';

/** For slow tests of further engines and cases, which would take a cold CI past its half hour. */
export const thorough = test.runIf(process.env.DBDYNO_THOROUGH);

/** Starts a server when a test of this file first asks for it. */
export function shared<T extends Stoppable>(start: () => Promise<T>): () => Promise<T> {
  let server: Promise<T> | undefined;
  afterAll(async () => (await server)?.stop());
  return () => (server ??= start());
}

/** A server for the current test alone. */
export async function own<T extends Stoppable>(starting: Promise<T>): Promise<T> {
  const server = await starting;
  onTestFinished(() => server.stop());
  return server;
}

/** A CLI whose target `db` is the given URL, or else a new SQLite file. */
export function cliFor(url?: string): Cli {
  const cli = new Cli();
  onTestFinished(() => cli.dispose());
  cli.inventory({ db: url ?? `sqlite://${sqliteFile(cli)}` });
  return cli;
}

export function sqliteFile(cli: Cli): string {
  return join(cli.folder, 'target.db');
}

/** A profile's `workloads` with one small entry. */
export function workload(kind: string, options = {}) {
  return { workloads: [{ kind, tables: 1, rows: 1000, ...options }] };
}

/** Runs a profile that must succeed, and gives its runs. */
export async function runs(cli: Cli, changes = {}, invocation?: Invocation): Promise<RunReport[]> {
  return (await cli.json(['run', cli.profile(changes)], invocation)).runs;
}

export function reportOf(outcome: Outcome): SessionReport {
  expect(outcome.stdout, outcome.stderr).toMatch(/^\{/);
  return JSON.parse(outcome.stdout);
}

export async function plan(cli: Cli, changes = {}, invocation?: Invocation) {
  const outcome = await cli.run(['plan', cli.profile(changes), '--json'], invocation);
  expect(outcome.stdout, outcome.stderr).toMatch(/^\{/);
  return { status: outcome.status, ...(JSON.parse(outcome.stdout) as Plan & { checks: Check[] }) };
}

/** Demands exit status 2, and gives all that was said. */
export async function refusal(cli: Cli, args: string[], invocation?: Invocation): Promise<string> {
  const { status, stdout, stderr } = await cli.run(args, invocation);
  expect(status, stdout + stderr).toBe(2);
  expect(stderr).not.toContain('panicked');
  return stdout + stderr;
}

/** Watches the latest session from another process until one of its runs is as described. */
export function untilRun(cli: Cli, what: string, test: (run: RunReport) => unknown) {
  return until(what, async () => (await cli.json(['show', 'latest'])).runs.find(test));
}

/** Starts a session, and returns once it has stored a measured second with transactions. */
export async function startMeasuring(cli: Cli, changes = {}, invocation?: Invocation) {
  const running = cli.start(['run', cli.profile(changes), '--json'], invocation);
  const found = await until('a measured second', async () => {
    if (running.outcome) return running.outcome;
    const { runs } = await cli.json(['show', 'latest'], invocation);
    return runs.some((run) => run.status === 'running' && run.transactions);
  });
  if (found !== true) throw new Error(`The session ended early:\n${found.stderr}`);
  return running;
}

export function warningsOf(run: RunReport): string[] {
  return run.warnings.map((warning) => warning.kind);
}

export async function ticksOf(cli: Cli, session = 'latest') {
  await cli.succeed(['export', session, '--kind', 'ticks', '--out', 'ticks.json']);
  return JSON.parse(readFileSync(join(cli.folder, 'ticks.json'), 'utf8'));
}

/** Each second's TPS, warm-up included. */
export async function tpsTicksOf(cli: Cli, run: RunReport, session = 'latest') {
  return (await ticksOf(cli, session)).filter(
    (tick) => tick.run === run.id && tick.panel === 'throughput' && tick.unit === 'TPS',
  );
}

/** How many connections the benchmark's user has to the database, or how many are in an UPDATE. */
export function connectionsTo(db: Database, { updating = false } = {}): Promise<number> {
  const [all, inUpdate] =
    db.engine === 'postgres'
      ? [
          `pg_stat_activity WHERE datname = current_database() AND usename = '${db.user}'`,
          `wait_event_type = 'Lock'`,
        ]
      : [
          `information_schema.processlist WHERE db = database() AND user = '${db.user}'`,
          `info LIKE 'UPDATE sbtest%' AND time_ms > 300`,
        ];
  return db.number(`SELECT count(*) FROM ${all} AND ${updating ? inUpdate : 'true'}`);
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

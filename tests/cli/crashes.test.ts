// kill -9 at each step of applying, running and undoing, and then `dbdyno restore`.

import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { expect, test } from 'vitest';
import { type Lab, Tripwire, mysqlMissing, quoted, startSshd } from '../support';
import { shared, workload, thorough } from './fixtures';
import { cliWith, crash, ownLab, restored, tuned } from './labs';

const PATIENT = { timeout: 900_000 };
const tripwire = shared(() => Tripwire.start());
const sshd = shared(async () => startSshd({ settings: (await tripwire()).sshdSettings }));

/** The lab as an existing server, each of whose changes is a step. */
async function wired(lab: Lab) {
  const { entry, url } = lab.primary;
  // The first step of each comes while the server is on its way.
  const stop = `${entry.stop} & sleep 0.02; step stopping; wait $! && step stopped`;
  const start = `${entry.start} & sleep 0.02; step starting; wait $! && step started`;
  const busy = quoted(lab.primary.path('busy'));
  return {
    nodes: [{ ...entry, url: await (await tripwire()).relay(url), stop, start }],
    before_run: `touch ${busy}; step before_run`,
    after_run: `step after_run; rm -f ${busy}`,
  };
}

/** Runs one whole session, and gives its steps with a way to kill another at any of them. */
async function rehearse(lab: Lab, knobs: object) {
  const [wire, cli] = [await tripwire(), cliWith(lab, { db: await wired(lab) })];
  const load = workload('oltp_update_non_index', { rows: 100, prepared: false });
  const run = ['run', cli.profile({ ...tuned(knobs), ...load, clients: [1] })];
  const found = await lab.state();
  void wire.arm();
  await cli.succeed(run);
  const steps = wire.steps;
  expect(await lab.state()).toEqual(found);

  /** Gives whether the kill left the server changed. */
  async function killAt(at: number): Promise<boolean> {
    const where = `killed at step ${at}, ${steps[at]}`;
    const sprung = wire.arm(at);
    const running = cli.start(run);
    const held = await Promise.race([sprung, running.ended]);
    if ('status' in held) throw new Error(`It ended before step ${at}:\n${held.stderr}`);
    expect(wire.steps, where).toEqual(steps.slice(0, at + 1));
    // Whatever waited for the answer must end with the session.
    await Promise.all([crash(running), once(held, 'close').catch(() => {})]);

    const wasChanged = !isDeepStrictEqual(await lab.state().catch(() => 'down'), found);
    expect(await restored(cli), where).toContainEqual(expect.stringContaining('settings of db'));
    expect(await lab.state(), where).toEqual(found);
    return wasChanged;
  }

  /** Gives those of the steps at which there was nothing to put back. */
  async function killAtEach(isChosen: (step: string) => boolean): Promise<string[]> {
    const harmless = [];
    for (const [at, step] of steps.entries()) {
      if (isChosen(step) && !(await killAt(at))) harmless.push(step);
    }
    expect(await restored(cli)).toEqual([]);
    return harmless;
  }
  return { steps, killAtEach };
}

const RESTART = ['stopping', 'stopped', 'starting', 'started'];
const RUN = ['before_run', 'load', 'after_run'];
const isSettled = (step: string) => !['stopping', 'starting'].includes(step);

test('PostgreSQL is as it was found after a kill', PATIENT, async () => {
  const lab = await ownLab(sshd, 'postgres');
  // ALTER SYSTEM would drop the comments and respell the line.
  const byHand = `# Ticket 4711: ask before changing.\nMAX_WAL_SIZE=777MB   # 别动\n`;
  appendFileSync(lab.primary.path('data/postgresql.auto.conf'), byHand);
  await lab.primary.sql('SELECT pg_reload_conf()');
  await expect.poll(() => lab.primary.setting('max_wal_size')).toBe('777MB');

  const knobs = { max_wal_size: '20GB', max_prepared_transactions: 7 };
  const { steps, killAtEach } = await rehearse(lab, knobs);
  expect(steps).toEqual([
    ...['cp postgresql.auto.conf.dbdyno-new', 'mv postgresql.auto.conf.dbdyno'],
    ...['ALTER SYSTEM SET max_prepared_transactions', 'ALTER SYSTEM SET max_wal_size'],
    ...['pg_reload_conf', ...RESTART, ...RUN],
    ...['ALTER SYSTEM RESET max_prepared_transactions', 'ALTER SYSTEM SET max_wal_size'],
    ...['mv postgresql.auto.conf', 'pg_reload_conf', ...RESTART],
  ]);
  const isChosen = (step: string) =>
    Boolean(process.env.DBDYNO_THOROUGH) || /^(mv|stopped|started|load)/.test(step);
  // Only the very last start leaves it as it should be.
  expect((await killAtEach(isChosen)).filter(isSettled)).toEqual(['started']);
});

thorough('MariaDB is as it was found after a kill at any step', PATIENT, async () => {
  const lab = await ownLab(sshd, 'mariadb');
  await lab.primary.sql('SET GLOBAL innodb_io_capacity = 321');

  const knobs = { innodb_io_capacity: 900, innodb_log_buffer_size: '24M' };
  const { steps, killAtEach } = await rehearse(lab, knobs);
  const setGlobal = 'SET GLOBAL innodb_io_capacity';
  expect(steps).toEqual([
    ...['mv dbdyno.cnf.dbdyno', 'mv dbdyno.cnf', ...RESTART, setGlobal, ...RUN],
    ...['rm dbdyno.cnf', 'rm dbdyno.cnf.dbdyno', ...RESTART, setGlobal],
  ]);
  expect(await killAtEach(() => true)).toEqual([setGlobal]);
});

thorough(
  'MySQL is as it was found after a kill around a persisted knob',
  PATIENT,
  async ({ skip }) => {
    if (mysqlMissing) skip(mysqlMissing);
    const lab = await ownLab(sshd, 'mysql');
    await lab.primary.sql('SET PERSIST innodb_io_capacity = 321');
    await lab.control('stop');
    await lab.control('start');

    const knobs = { innodb_io_capacity: 900, innodb_read_io_threads: 3 };
    const { steps, killAtEach } = await rehearse(lab, knobs);
    const chosen = ['SET PERSIST_ONLY', 'load', 'RESET PERSIST'];
    const isChosen = (step: string) => chosen.some((start) => step.startsWith(start));
    expect(steps.filter(isChosen)).toHaveLength(chosen.length);
    expect(await killAtEach(isChosen)).toEqual([]);
  },
);

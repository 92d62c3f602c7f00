// Sessions that go on after an interruption, and after their server has died.

import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { SessionReport } from '../../src/lib/backend/types';
import { type Lab, startSshd, until } from '../support';
import { refusal, reportOf, shared, startMeasuring, warningsOf, thorough } from './fixtures';
import { cliOn, crash, failing, ownLab, settingsOf, sharedLab, statusesOf, tuned } from './labs';

const sshd = shared(() => startSshd());
const postgres = sharedLab(sshd, 'postgres');

const THREE_RUNS = { ...tuned({ shared_buffers: '24MB' }), clients: [1, 2, 3] };
const attemptsOf = (runs: SessionReport['runs']) =>
  runs.map((run) => `${run.id.split('.')[1]} #${run.attempt} ${run.status}`);

/** Starts three runs, and returns while the second is held in its before-run command. */
async function startHeld(lab: Lab) {
  const held = lab.scratch('held');
  const before_run = `[ "\${DBDYNO_RUN#*.}" = 2 ] || exit 0
    touch ${held}; while [ -e ${held} ]; do sleep 0.05; done`;
  const cli = cliOn(lab, { before_run });
  const running = cli.start(['run', cli.profile(THREE_RUNS), '--json']);
  await until('the second run', () => existsSync(held));
  return { cli, running, release: () => rmSync(held) };
}

test.for(['a kill', 'a stop'])(
  'after %s a session goes on from its first unfinished run',
  async (end) => {
    const lab = await postgres();
    const found = await lab.state();
    const { cli, running, release } = await startHeld(lab);
    expect(await refusal(cli, ['resume', 'latest'])).toContain('still running');
    const [first] = (await cli.json(['show', 'latest'])).runs;
    if (end === 'a kill') await crash(running);
    else await cli.succeed(['stop', 'latest']);
    release();
    await running.ended;

    const report = await cli.json(['resume', 'latest']);
    expect(report.status).toBe('ok');
    expect(attemptsOf(report.runs)).toEqual(['1 #1 ok', '2-2 #2 ok', '3 #1 ok']);
    expect(attemptsOf(report.earlier_attempts)).toEqual(['2 #1 interrupted']);
    expect(report.runs[0]).toEqual(first);
    expect([1, 2].map((run) => settingsOf(report, run).shared_buffers)).toEqual(['24MB', '24MB']);
    expect(await cli.json(['sessions'])).toMatchObject([{ runs: 3, runs_ok: 3 }]);
    expect(await lab.state()).toEqual(found);
    expect(await refusal(cli, ['resume', 'latest'])).toContain('no unfinished run');
  },
);

thorough('runs that are resumed on a server with other settings say so', async () => {
  const lab = await ownLab(sshd, 'postgres');
  const { cli, running } = await startHeld(lab);
  await crash(running);
  await cli.succeed(['restore']);
  await lab.primary.sql(`ALTER SYSTEM SET work_mem = '77MB'`, 'SELECT pg_reload_conf()');
  await expect.poll(() => lab.primary.setting('work_mem')).toBe('77MB');

  const { runs } = await cli.json(['resume', 'latest']);
  expect(runs.map((run) => run.tuning.drifted)).toEqual([[], ['work_mem'], ['work_mem']]);
  expect(warningsOf(runs[1])).toContain('settings_changed');
});

test('failed runs are run again on request, each time as a new attempt', async () => {
  const lab = await postgres();
  const mended = lab.scratch('mended');
  const cli = cliOn(lab, { before_run: `test $DBDYNO_CLIENTS = 2 -o -e ${mended}` });
  expect(statusesOf(await failing(cli, { clients: [1, 2] }))).toEqual(['failed', 'ok']);
  expect(await refusal(cli, ['resume', 'latest'])).toContain('--failed');
  expect((await cli.run(['resume', 'latest', '--failed'])).status).toBe(1);

  writeFileSync(mended, '');
  const report = await cli.json(['resume', 'latest', '--failed']);
  expect(report.status).toBe('ok');
  expect(attemptsOf(report.runs)).toEqual(['1-3 #3 ok', '2 #1 ok']);
  expect(attemptsOf(report.earlier_attempts)).toEqual(['1 #1 failed', '1-2 #2 failed']);
});

test.for([
  ['postgres', 'shared_buffers', '24MB'],
  // The server forgets this one when it dies.
  ['mariadb', 'innodb_io_capacity', '900'],
] as const)(
  '%s is started again with its knobs after it is killed in a run',
  async ([engine, name, value]) => {
    const lab = engine === 'postgres' ? await postgres() : await ownLab(sshd, engine);
    const [cli, found] = [cliOn(lab), await lab.state()];
    const workloads = [{ kind: 'oltp_point_select', duration: '4s' }, { kind: 'oltp_read_only' }];
    const running = await startMeasuring(cli, { ...tuned({ [name]: value }), workloads });
    process.kill(lab.primary.pid, 'SIGKILL');

    const report = reportOf(await running.ended);
    expect(report.runs).toMatchObject([
      { status: 'failed', failure: 'server_died' },
      { status: 'ok' },
    ]);
    expect(settingsOf(report, 1)[name]).toBe(value);
    expect(report.runs[1].tuning.drifted).toEqual([]);
    expect(await lab.state()).toEqual(found);
  },
);

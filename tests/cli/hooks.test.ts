// An inventory's before-run and after-run commands.

import { existsSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startSshd } from '../support';
import { ENDLESS, cliFor, refusal, runs, shared, startMeasuring } from './fixtures';
import {
  AWKWARD,
  cliOn,
  contenders,
  crash,
  failing,
  linesOf,
  ownLab,
  restored,
  sharedLab,
  tuned,
} from './labs';

const sshd = shared(() => startSshd());
const postgres = sharedLab(sshd, 'postgres');

test("they run on the target's machine, and are told of the run as text", async () => {
  const lab = await postgres();
  const log = lab.scratch('told');
  const variables = ['SESSION', 'RUN', 'CONTENDER', 'WORKLOAD', 'CLIENTS'];
  const tell = (when: string) =>
    `printf '%s\\n' ${when} "$HOME" ${variables.map((it) => `"$DBDYNO_${it}"`).join(' ')} >>${log}`;
  const cli = cliOn(lab, { before_run: tell('before'), after_run: tell('after') });
  const workloads = [{ kind: 'oltp_point_select', name: AWKWARD, rows: 100 }];
  const report = await cli.json([
    'run',
    cli.profile({ ...contenders({ [AWKWARD]: {} }), workloads }),
  ]);

  const told = [lab.sshd.home, report.session, report.runs[0].id, AWKWARD, AWKWARD, '2'];
  expect(linesOf(log)).toEqual(['before', ...told, 'after', ...told]);
  expect(readdirSync(lab.sshd.home)).toEqual([]);
});

test('a before-run command that fails fails its run, and the after-run command still follows', async () => {
  const lab = await postgres();
  const log = lab.scratch('after');
  const before_run = `test $DBDYNO_CLIENTS = 2 || { echo 'no snapshot' >&2; exit 3; }`;
  const cli = cliOn(lab, { before_run, after_run: `echo $DBDYNO_CLIENTS >>${log}` });
  expect((await failing(cli, { clients: [1, 2] })).runs).toMatchObject([
    { status: 'failed', tps: null, reason: expect.stringMatching(/status 3.*no snapshot/s) },
    { status: 'ok' },
  ]);
  expect(linesOf(log)).toEqual(['1', '2']);
});

test('after a kill, an after-run command that fails is reported and not run for ever', async () => {
  const lab = await postgres();
  const log = lab.scratch('tries');
  const cli = cliOn(lab, { after_run: `echo $DBDYNO_CLIENTS >>${log}; test $DBDYNO_CLIENTS = 1` });
  await crash(await startMeasuring(cli, { duration: ENDLESS }));

  expect((await cli.run(['restore'])).stdout).toContain('after-run command of db failed');
  expect(await restored(cli)).toEqual([]);
  expect((await runs(cli, { clients: [1] }))[0].status).toBe('ok');
  expect(linesOf(log)).toEqual(['2', '1']);
});

test('a knob is in force although the before-run command has restarted the server', async () => {
  const lab = await ownLab(sshd, 'mariadb');
  const { stop, start } = lab.primary.entry;
  const cli = cliOn(lab, { before_run: `${stop} && ${start}` });
  const { starts } = lab.primary;
  await startMeasuring(cli, { ...tuned({ innodb_io_capacity: 900 }), duration: ENDLESS });
  expect(lab.primary.starts).toBe(starts + 1);
  expect(await lab.primary.setting('innodb_io_capacity')).toBe('900');
});

test('a profile cannot carry them', async () => {
  const cli = cliFor();
  const hook = { before_run: 'touch planted' };
  const workloads = [{ kind: 'oltp_point_select', ...hook }];
  for (const changes of [hook, contenders({ A: hook }), { workloads }, tuned(hook)]) {
    expect(await refusal(cli, ['run', cli.profile(changes)])).toContain('before_run');
  }
  expect(existsSync(`${cli.folder}/planted`)).toBe(false);
});

// The other ways in which a session ends, and what stands between two sessions.

import { rmSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { Restoration } from '../../src/lib/backend/types';
import { type Cli, type Running, startSshd } from '../support';
import {
  ENDLESS,
  plan,
  refusal,
  reportOf,
  runs,
  shared,
  startMeasuring,
  thorough,
} from './fixtures';
import { cliOn, cliWith, crash, ownLab, restored, sharedLab, statusesOf, tuned } from './labs';

const sshd = shared(() => startSshd());
const postgres = sharedLab(sshd, 'postgres');

const RESTARTING = {
  ...tuned({ max_wal_size: '20GB', shared_buffers: '24MB' }),
  duration: ENDLESS,
};
const RELOADING = { ...tuned({ max_wal_size: '20GB' }), duration: ENDLESS };

test.for([
  ['Stop', (cli: Cli) => cli.succeed(['stop', 'latest'])],
  // A terminal signals the whole process group.
  ['Ctrl-C', (_: Cli, { pid }: Running) => process.kill(-pid, 'SIGINT')],
  ['a closed terminal', (_: Cli, { pid }: Running) => process.kill(-pid, 'SIGHUP')],
] as const)('%s puts the knobs back', async ([, end]) => {
  const lab = await postgres();
  const [cli, found] = [cliOn(lab), await lab.state()];
  const running = await startMeasuring(cli, RESTARTING);
  expect(await lab.primary.setting('shared_buffers')).toBe('24MB');
  await end(cli, running);

  const outcome = await running.ended;
  const [left, late] = [await lab.state(), await restored(cli)];
  expect(left).toEqual(found);
  expect(late).toEqual([]);
  expect(statusesOf(reportOf(outcome))).toEqual(['interrupted']);
});

test('after a kill a plan changes nothing, and any other command restores', async () => {
  const lab = await postgres();
  const [cli, found] = [cliOn(lab), await lab.state()];
  await crash(await startMeasuring(cli, RESTARTING));

  const { status, checks } = await plan(cli);
  expect(status).toBe(2);
  expect(checks).toContainEqual(expect.objectContaining({ topic: 'undo', outcome: 'failed' }));
  expect(await lab.primary.setting('shared_buffers')).toBe('24MB');

  const { stderr } = await cli.succeed(['sessions']);
  expect(stderr).toContain('Restored: The settings of db: max_wal_size, shared_buffers');
  expect(await lab.state()).toEqual(found);
});

test('a server that went down with the session is started as it was found', async () => {
  const lab = await postgres();
  const [cli, found] = [cliOn(lab), await lab.state()];
  await crash(await startMeasuring(cli, RESTARTING));
  process.kill(lab.primary.pid, 'SIGKILL');

  expect(await restored(cli)).toHaveLength(1);
  expect(await lab.state()).toEqual(found);
});

thorough(
  'what cannot be put back blocks the target until it is restored or forgotten',
  async () => {
    const lab = await ownLab(sshd, 'postgres');
    const { primary } = lab;
    const away = lab.scratch('away');
    // While `away` exists the server cannot be restarted, and so keeps its shared_buffers.
    const stop = `test ! -e ${away} && ${primary.entry.stop}`;
    const cli = cliWith(lab, { db: { nodes: [{ ...primary.entry, stop }] } });
    const found = await lab.state();
    const strand = async () => {
      await crash(await startMeasuring(cli, RESTARTING));
      writeFileSync(away, '');
      const outcome = await cli.run(['restore', '--json']);
      const { left } = JSON.parse(outcome.stdout) as Restoration;
      expect([outcome.status, left.length]).toEqual([1, 1]);
      expect(left[0].problem.message).toContain('stop command');
      expect(await refusal(cli, ['run', cli.profile()])).toContain('has not been put back');
      return left[0].id;
    };

    await strand();
    rmSync(away);
    expect(await restored(cli)).toHaveLength(1);
    expect(await lab.state()).toEqual(found);

    await cli.succeed(['restore', '--forget', `${await strand()}`]);
    expect(await primary.setting('shared_buffers')).toBe('24MB');
    expect((await runs(cli))[0].status).toBe('ok');
  },
);

test('what an administrator stores after a kill outlasts the restore', async () => {
  const lab = await ownLab(sshd, 'postgres');
  const cli = cliOn(lab);
  await crash(await startMeasuring(cli, RELOADING));
  await lab.primary.sql(`ALTER SYSTEM SET checkpoint_timeout = '7min'`, 'SELECT pg_reload_conf()');

  await restored(cli);
  expect(await lab.primary.setting('max_wal_size')).toBe('1GB');
  expect(await lab.primary.setting('checkpoint_timeout')).toBe('7min');
});

test.for([
  ['with knobs', RESTARTING],
  ['without knobs', { duration: ENDLESS }],
] as const)('a session %s keeps out others, from any data folder', async ([, changes]) => {
  const lab = await postgres();
  const [cli, stranger, found] = [cliOn(lab), cliOn(lab), await lab.state()];
  const running = await startMeasuring(cli, changes);
  const during = await lab.state();

  for (const second of [cli, stranger]) {
    for (const knobs of [{}, { checkpoint_timeout: '9min' }]) {
      const said = await refusal(second, ['run', second.profile(tuned(knobs))]);
      expect(said).toMatch(/session|another DB Dyno/);
    }
    expect(await restored(second)).toEqual([]);
  }
  expect(await lab.state()).toEqual(during);
  running.signal('SIGINT');
  await running.ended;
  expect(await lab.state()).toEqual(found);
});

test("one data folder's leftovers are not measured as another's baseline", async () => {
  const lab = await postgres();
  const [cli, stranger] = [cliOn(lab), cliOn(lab)];
  await crash(await startMeasuring(cli, RELOADING));
  const { status, stderr } = await stranger.run(['run', stranger.profile()]);
  await restored(cli);

  expect(status, stderr).toBe(2);
  expect(stderr).toContain('another DB Dyno');
});

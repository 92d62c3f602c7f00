// Streaming standbys: what they do to commits, and knobs that concern them.

import { expect, onTestFinished, test } from 'vitest';
import { type LabNode, signal, sleep, startSshd } from '../support';
import {
  ENDLESS,
  plan,
  refusal,
  reportOf,
  runs,
  shared,
  startMeasuring,
  untilRun,
  workload,
  thorough,
} from './fixtures';
import { cliOn, crash, restored, settingsOf, sharedLab, statusesOf, tuned } from './labs';

const sshd = shared(() => startSshd());
const cluster = sharedLab(sshd, 'postgres', ['sync', 'async']);

const WRITES = workload('oltp_update_non_index');
const NODES = ['db primary', 'db standby 1', 'db standby 2'];

/** Stops a standby from receiving anything, and gives the way to let it go on. */
async function freeze(standby: LabNode): Promise<() => void> {
  const receiver = Number(await standby.value('SELECT pid FROM pg_stat_wal_receiver'));
  const thaw = () => signal(receiver, 'SIGCONT');
  onTestFinished(thaw);
  process.kill(receiver, 'SIGSTOP');
  return thaw;
}

test('a stopped synchronous standby stalls commits, and an asynchronous one does not', async () => {
  const lab = await cluster();
  const [cli, [synchronous, asynchronous]] = [cliOn(lab), lab.standbys];
  const running = await startMeasuring(cli, { ...WRITES, duration: ENDLESS });
  const waiting = `SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'`;
  /** The transactions of a stretch that begins well after now. */
  const nextCommits = async () => {
    const now = await untilRun(cli, 'the run', () => true);
    const from = await untilRun(cli, 'two seconds', (run) => run.seconds >= now.seconds + 2);
    const to = await untilRun(cli, 'another', (run) => run.seconds > from.seconds);
    return to.transactions - from.transactions;
  };

  await freeze(asynchronous);
  expect(await nextCommits()).toBeGreaterThan(0);
  const thaw = await freeze(synchronous);
  await expect.poll(() => lab.primary.value(waiting)).not.toBe('0');
  expect(await nextCommits()).toBe(0);

  const stalled = await untilRun(cli, 'the run', () => true);
  thaw();
  await untilRun(cli, 'commits', (run) => run.transactions > stalled.transactions);
  running.signal('SIGINT');
  await running.ended;
});

test('a run waits until a lagging replica has caught up', async () => {
  const lab = await cluster();
  const [cli, laggard] = [cliOn(lab), lab.standbys[1]];
  await laggard.sql('SELECT pg_wal_replay_pause()');
  onTestFinished(async () => void (await laggard.sql('SELECT pg_wal_replay_resume()')));
  await lab.primary.sql('CREATE TABLE not_replayed ()');
  const running = cli.start(['run', cli.profile(), '--json']);

  await untilRun(cli, 'the run', (run) => run.status === 'running');
  // That nothing happens can only be seen by waiting: here, for three times the run's length.
  await sleep(3000);
  expect((await cli.json(['show', 'latest'])).runs).toMatchObject([
    { status: 'running', started_at: null },
  ]);

  const resumed = Date.now();
  await laggard.sql('SELECT pg_wal_replay_resume()');
  const [run] = reportOf(await running.ended).runs;
  expect(run.status).toBe('ok');
  expect(Date.parse(run.started_at)).toBeGreaterThanOrEqual(resumed);
});

test('a knob goes to every node, or to those of its role', async () => {
  const lab = await cluster();
  const [cli, found] = [cliOn(lab), await lab.state()];
  const knobs = {
    checkpoint_timeout: '7min',
    max_wal_size: '2GB',
    'standby:max_wal_size': '3GB',
    'primary:work_mem': '9MB',
    'standby:fsync': false,
  };
  const report = await cli.json(['run', cli.profile(tuned(knobs))]);
  const had = NODES.map((node) => settingsOf(report, 0, node)).map(
    (it) => `${it.checkpoint_timeout} ${it.max_wal_size} ${it.work_mem} ${it.fsync}`,
  );
  expect(had).toEqual(['7min 2GB 9MB on', '7min 3GB 4MB off', '7min 3GB 4MB off']);
  expect(report.runs[0].unsafe).toEqual(['standby:fsync=off']);
  expect(await lab.state()).toEqual(found);

  for (const [key, said] of [
    ['tikv:work_mem', 'tikv'],
    ['primary:max_connections', 'without a role'],
  ]) {
    expect(await refusal(cli, ['run', cli.profile(tuned({ [key]: 200 }))])).toContain(said);
  }
});

thorough(
  'max_connections is raised on all nodes, used, and lowered again, also after a kill',
  async () => {
    const lab = await cluster();
    const [cli, found] = [cliOn(lab), await lab.state()];
    const crowd = { ...tuned({ max_connections: 130 }), clients: [105] };
    expect((await plan(cli, { clients: [105] })).status).toBe(2);
    const clients = `SELECT count(*) FROM pg_stat_activity WHERE query LIKE 'SELECT c FROM%'`;
    const expectAsFound = async (table: string) => {
      expect(await lab.state()).toEqual(found);
      // A standby with too low a value would have paused its replay.
      await lab.primary.sql(`CREATE TABLE ${table} ()`);
      for (const standby of lab.standbys) {
        await expect.poll(() => standby.value(`SELECT to_regclass('${table}')`)).toBe(table);
      }
    };

    const running = await startMeasuring(cli, { ...crowd, duration: ENDLESS });
    expect(await lab.primary.value(clients)).toBe('105');
    await crash(running);
    await restored(cli);
    await expectAsFound('after_kill');

    await runs(cli, { ...crowd, ...WRITES, clients: [2] });
    await expectAsFound('after_end');
  },
);

test('a standby that dies fails the run, and is started for the next', async () => {
  const lab = await cluster();
  const [cli, found] = [cliOn(lab), await lab.state()];
  const workloads = [{ kind: 'oltp_point_select', duration: '4s' }, { kind: 'oltp_read_only' }];
  const running = await startMeasuring(cli, { workloads });
  process.kill(lab.standbys[1].pid, 'SIGKILL');

  const report = reportOf(await running.ended);
  expect(statusesOf(report)).toEqual(['failed', 'ok']);
  expect(report.runs[0]).toMatchObject({
    failure: 'server_died',
    reason: expect.stringContaining('standby 2'),
  });
  expect(await lab.state()).toEqual(found);
});

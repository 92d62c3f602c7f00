// Cold runs, and servers that share a machine. Every test that drops the page cache is in this
// file, so that none disturbs another's warm run.

import { statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { expect, test } from 'vitest';
import { LAB_MACHINE, rootMissing, startSshd } from '../support';
import { ENDLESS, plan, runs, shared, startMeasuring, warningsOf, workload } from './fixtures';
import {
  cliOn,
  cliWith,
  contenders,
  crash,
  linesOf,
  restored,
  settingsOf,
  sharedLab,
} from './labs';
import { runStudy } from './study';

const sshd = shared(() => startSshd());
const postgres = sharedLab(sshd, 'postgres');
const mariadb = sharedLab(sshd, 'mariadb');
const rootSshd = shared(() => startSshd({ root: true }));
const rootPostgres = sharedLab(rootSshd, 'postgres');
const rootMariadb = sharedLab(rootSshd, 'mariadb');

const TMPFS = 0x01021994;
const coldMissing =
  rootMissing() ?? (statfsSync(tmpdir()).type === TMPFS ? 'TMPDIR is not on a disk' : undefined);

const warningsIn = ({ checks }, topic: string) =>
  checks.filter((it) => it.topic === topic && it.outcome === 'warning').map((it) => it.message);

test.for([
  ['PostgreSQL', rootPostgres, 'data/postmaster.pid'],
  ['MariaDB', rootMariadb, 'run/server.pid'],
] as const)(
  'a cold run of %s reads from the disk, and a warm one does not',
  async ([, server, pidFile], { skip }) => {
    if (coldMissing) skip(coldMissing);
    const lab = await server();
    const [found, log] = [await lab.state(), lab.scratch('read')];
    // A process's count includes those of its children that have ended. So the parent is read last,
    // and a child that ends meanwhile is not missed.
    const count = `pid=$(head -n 1 ${lab.primary.path(pidFile)})
    for each in $(cat /proc/$pid/task/*/children) $pid; do cat /proc/$each/io; done |
      awk '$1 == "read_bytes:" { sum += $2 } END { printf "%d\\n", sum }' >>${log}`;
    const cli = cliOn(lab, { before_run: count, after_run: count });
    // 12 MB of rows, of which each transaction scans a good part.
    const scans = workload('oltp_read_only', {
      rows: 60_000,
      range_size: 30_000,
      simple_ranges: 0,
      order_ranges: 0,
      distinct_ranges: 0,
    });
    const both = await runs(cli, {
      ...contenders({ Warm: {}, Cold: { cache: 'cold' } }),
      ...scans,
      duration: '2s',
    });

    const [warmFrom, warmTo, coldFrom, coldTo] = linesOf(log).map(Number);
    expect(both.map((run) => [run.params.cache, run.tuning.not_cold])).toEqual([
      ['warm', null],
      ['cold', null],
    ]);
    expect(coldTo - coldFrom).toBeGreaterThan(6e6);
    expect(warmTo - warmFrom).toBeLessThan(2e6);
    expect(await lab.state()).toEqual(found);
  },
);

test('without root a run is only restarted, and MariaDB keeps what was set by hand', async () => {
  const lab = await mariadb();
  await lab.primary.sql('SET GLOBAL innodb_io_capacity = 321');
  const [cli, found, starts] = [cliOn(lab), await lab.state(), lab.primary.starts];
  expect(warningsIn(await plan(cli, { cache: 'cold' }), 'cache')).toEqual([
    expect.stringContaining('not be cold'),
  ]);

  const report = await cli.json(['run', cli.profile({ cache: 'cold' })]);
  const [run] = report.runs;
  expect([run.params.cache, lab.primary.starts]).toEqual(['restarted', starts + 1]);
  expect(run.tuning.not_cold).toContain('root');
  expect(warningsOf(run)).toContain('not_cold');
  expect(settingsOf(report, 0).innodb_io_capacity).toBe('321');
  expect(await lab.state()).toEqual(found);
});

test.for([
  ['no stop command', { stop: undefined, start: undefined }, 'no stop and start commands'],
  ['a stop command that fails', { stop: 'exit 4' }, 'status 4'],
  ['a stop command that stops nothing', { stop: 'true' }, 'still runs'],
] as const)('with %s a run is labelled warm', async ([, commands, reason]) => {
  const lab = await postgres();
  const cli = cliWith(lab, { db: { nodes: [{ ...lab.primary.entry, ...commands }] } });
  const [run] = await runs(cli, { cache: 'cold' });
  expect(run.params.cache).toBe('warm');
  expect(run.tuning.not_cold).toContain(reason);
  expect(warningsOf(run)).toContain('not_cold');
});

test('an idle server on the same machine is a warning, or is stopped and started again', async () => {
  const [pg, maria] = await Promise.all([postgres(), mariadb()]);
  const cli = cliWith(pg, {
    db: { instance: maria.instance },
    idle: { instance: pg.instance },
    fixed: { url: pg.primary.url.href, machines: [LAB_MACHINE] },
  });
  const beside = (target: string) => contenders({ Busy: {}, Idle: { target } });
  expect(warningsIn(await plan(cli, beside('idle')), 'restarts')).toContainEqual(
    expect.stringContaining('shares a machine'),
  );
  expect((await plan(cli, { ...beside('fixed'), stop_idle: true })).status).toBe(2);

  const found = await pg.state();
  await crash(await startMeasuring(cli, { ...beside('idle'), stop_idle: true, duration: ENDLESS }));
  await expect(pg.primary.sql('SELECT 1')).rejects.toThrow('ECONNREFUSED');
  expect(await restored(cli)).toEqual(['The stopped servers of idle']);
  expect(await pg.state()).toEqual(found);
});

test('checkpoint-tuning runs two cold rounds of two engines on one machine', async ({ skip }) => {
  if (coldMissing) skip(coldMissing);
  const labs = { pg: await rootPostgres(), mariadb: await rootMariadb() };
  const report = await runStudy('checkpoint-tuning', 'oltp_write_only', labs);
  const had = report.runs.map((run, place) => {
    const { max_wal_size, innodb_log_file_size } = settingsOf(report, place, run.target);
    const log = max_wal_size ?? `${Number(innodb_log_file_size) / 2 ** 20}MB`;
    return `${run.target}, ${log} of log, ${run.params.cache}, stopped ${run.tuning.stopped}`;
  });
  expect(had.sort()).toEqual([
    'mariadb, 1024MB of log, cold, stopped pg',
    'mariadb, 96MB of log, cold, stopped pg',
    'pg, 1GB of log, cold, stopped mariadb',
    'pg, 20GB of log, cold, stopped mariadb',
  ]);
});

// Engine knobs: in force during their runs, recorded, and gone afterwards.

import { existsSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { LAB_MACHINE, type Lab, sleep, startPostgres, startSshd } from '../support';
import {
  ENDLESS,
  cliFor,
  own,
  plan,
  refusal,
  reportOf,
  runs,
  shared,
  startMeasuring,
} from './fixtures';
import {
  AWKWARD,
  cliOn,
  cliWith,
  contenders,
  failing,
  ownLab,
  settingsOf,
  sharedLab,
  statusesOf,
  tuned,
} from './labs';

const sshd = shared(() => startSshd());
const postgres = sharedLab(sshd, 'postgres');
const mariadb = sharedLab(sshd, 'mariadb');

/** Gives what `look` sees in the middle of a run, and demands that the lab is put back. */
async function during<T>(lab: Lab, knobs: object, look: () => Promise<T>) {
  const found = await lab.state();
  const running = await startMeasuring(cliOn(lab), { ...tuned(knobs), duration: ENDLESS });
  const seen = await look().finally(() => running.signal('SIGINT'));
  const report = reportOf(await running.ended);
  expect(await lab.state()).toEqual(found);
  return { seen, report, applied: report.runs[0].tuning.knobs };
}

test('PostgreSQL gets sizes and times in its own units, and they are recorded', async () => {
  const lab = await postgres();
  const knobs = {
    max_wal_size: '20GB',
    min_wal_size: '1G',
    checkpoint_timeout: '7min',
    work_mem: '8G',
  };
  const { seen, report, applied } = await during(lab, knobs, () =>
    Promise.all(Object.keys(knobs).map((name) => lab.primary.setting(name))),
  );
  // Only the clients have work_mem.
  expect(seen).toEqual(['20GB', '1GB', '7min', '4MB']);
  expect(applied).toHaveLength(4);
  expect(applied).toEqual(
    expect.arrayContaining([
      {
        on: 'db',
        name: 'max_wal_size',
        scope: 'server',
        asked: '20GB',
        actual: '20GB',
        before: '1GB',
      },
      {
        on: 'db',
        name: 'work_mem',
        scope: 'connection',
        asked: '8G',
        actual: '8GB',
        before: '4MB',
      },
    ]),
  );
  expect(settingsOf(report, 0)).toMatchObject({
    checkpoint_timeout: '7min',
    work_mem: '8GB',
    fsync: 'on',
  });
});

test('MariaDB gets them too, live and through an option file', async () => {
  const lab = await mariadb();
  const knobs = {
    max_binlog_cache_size: '8G',
    connect_timeout: '5min',
    innodb_log_buffer_size: '24MB',
  };
  const { seen, applied } = await during(lab, knobs, () =>
    Promise.all(Object.keys(knobs).map((name) => lab.primary.setting(name))),
  );
  expect(seen.map(Number)).toEqual([8 * 2 ** 30, 300, 24 * 2 ** 20]);
  expect(Object.fromEntries(applied.map(({ name, scope }) => [name, scope]))).toEqual({
    max_binlog_cache_size: 'server',
    connect_timeout: 'server',
    innodb_log_buffer_size: 'restart',
  });
});

test('the plan shows each change and restart of a sweep, and no knob leaks into another run', async () => {
  const lab = await postgres();
  const [cli, found, starts] = [cliOn(lab), await lab.state(), lab.primary.starts];
  const changes = {
    ...contenders({
      Buffers: { knobs: { shared_buffers: ['16MB', '32MB'] }, clients: [1, 2] },
      WAL: { knobs: { max_wal_size: '2GB' } },
      Plain: {},
    }),
  };
  const planned = await plan(cli, changes);
  expect(planned.changes.map((it) => [it.name, it.from, it.to, it.scope, it.how].join())).toEqual([
    'shared_buffers,128MB,16MB,restart,ALTER SYSTEM',
    'shared_buffers,128MB,32MB,restart,ALTER SYSTEM',
    'max_wal_size,1GB,2GB,server,ALTER SYSTEM',
  ]);
  expect((await cli.succeed(['plan', cli.profile(changes)])).stdout).toContain('db: 3 restarts');
  expect([await lab.state(), lab.primary.starts]).toEqual([found, starts]);

  const report = await cli.json(['run', cli.profile(changes)]);
  const had = report.runs.map((run, place) => {
    const { shared_buffers, max_wal_size } = settingsOf(report, place);
    return `${run.contender}: ${shared_buffers} ${max_wal_size}`;
  });
  expect(had).toEqual([
    ...Array(2).fill('Buffers (shared_buffers=16MB): 16MB 1GB'),
    ...Array(2).fill('Buffers (shared_buffers=32MB): 32MB 1GB'),
    'WAL: 128MB 2GB',
    'Plain: 128MB 1GB',
  ]);
  expect(report.runs.map((run) => run.contender)).toEqual(planned.cells.map((it) => it.contender));
  expect(lab.primary.starts - starts).toBe(planned.targets[0].restarts);
  expect(await lab.state()).toEqual(found);
});

test.for([
  ['PostgreSQL', postgres, { wal_buffers: '8kB' }, /wal_buffers did not take.*8kB.*32kB/],
  [
    'MariaDB',
    mariadb,
    { key_cache_block_size: 1000 },
    /key_cache_block_size did not take.*1000.*512/,
  ],
] as const)('a value that %s quietly changes fails its run', async ([, server, knobs, reason]) => {
  const lab = await server();
  const found = await lab.state();
  const report = await failing(cliOn(lab), contenders({ Clamped: { knobs }, Plain: {} }));
  expect(report.runs).toMatchObject([
    { status: 'failed', failure: 'knob', reason: expect.stringMatching(reason), tps: null },
    { status: 'ok' },
  ]);
  expect(await lab.state()).toEqual(found);
});

test.for([
  // Without huge pages to spare, it fails even where the kernel promises any amount of memory.
  ['PostgreSQL', postgres, { shared_buffers: '4TB', huge_pages: 'on' }, /FATAL: +could not map/],
  ['MariaDB', mariadb, { innodb_buffer_pool_size: '900TB' }, /\[ERROR\]/],
] as const)('a knob that keeps %s from starting is rolled back', async ([, server, knobs, log]) => {
  const lab = await server();
  const found = await lab.state();
  const report = await failing(
    cliOn(lab),
    contenders({ Fatal: { knobs, clients: [1, 2] }, Plain: {} }),
  );
  expect(statusesOf(report)).toEqual(['failed', 'failed', 'ok']);
  for (const run of report.runs.slice(0, 2)) {
    expect(run).toMatchObject({ failure: 'knob', reason: expect.stringMatching(log) });
  }
  expect(await lab.state()).toEqual(found);
});

test('an existing server is restarted only once its proposed commands are saved', async () => {
  const lab = await ownLab(sshd, 'postgres');
  const cli = cliWith(lab, { db: { url: lab.primary.url.href, machines: [LAB_MACHINE] } });
  const [found, starts] = [await lab.state(), lab.primary.starts];
  const run = [
    'run',
    cli.profile(
      contenders({
        Small: { knobs: { shared_buffers: '16MB' } },
        Fatal: { knobs: { shared_buffers: '4TB', huge_pages: 'on' } },
      }),
    ),
  ];

  expect((await cli.succeed(['propose', 'db'])).stdout).toMatch(/stop: .*pg_ctl/);
  expect(await refusal(cli, run)).toMatch(/needs a restart.*dbdyno propose/s);
  expect([await lab.state(), lab.primary.starts]).toEqual([found, starts]);

  await cli.succeed(['propose', 'db', '--save']);
  const report = reportOf(await cli.run([...run, '--json']));
  expect(statusesOf(report)).toEqual(['ok', 'failed']);
  expect(settingsOf(report, 0).shared_buffers).toBe('16MB');
  expect(report.runs[1].reason).toContain('could not map');
  expect(await lab.state()).toEqual(found);
});

test("an existing MariaDB's start-up options go into the folder that it includes", async () => {
  const lab = await mariadb();
  const cli = cliWith(lab, { db: { url: lab.primary.url.href, machines: [LAB_MACHINE] } });
  const found = await lab.state();
  await cli.succeed(['propose', 'db', '--save']);
  const report = await cli.json(['run', cli.profile(tuned({ innodb_log_buffer_size: '24M' }))]);
  expect(Number(settingsOf(report, 0).innodb_log_buffer_size)).toBe(24 * 2 ** 20);
  expect(await lab.state()).toEqual(found);
});

test.for([
  ['a restart', `shared_buffers = '48MB'`, { wal_buffers: '1MB' }, 'shared_buffers'],
  ['a reload', `checkpoint_timeout = '9min'`, { max_wal_size: '2GB' }, 'postgresql.auto.conf'],
] as const)(
  "someone else's change that waits for %s is not brought into force",
  async ([, theirs, knobs, named], { onTestFinished }) => {
    const lab = await postgres();
    const cli = cliOn(lab);
    // PostgreSQL gives the times of files in whole seconds.
    await sleep(1100);
    await lab.primary.sql(`ALTER SYSTEM SET ${theirs}`);
    onTestFinished(
      async () => void (await lab.primary.sql('ALTER SYSTEM RESET ALL', 'SELECT pg_reload_conf()')),
    );
    const found = await lab.state();

    expect(await refusal(cli, ['run', cli.profile(tuned(knobs))])).toContain(named);
    expect(await lab.state()).toEqual(found);
  },
);

test('a user who is no superuser can set knobs of its own connections, and no others', async () => {
  const server = await own(startPostgres());
  const cli = cliFor(server.url);
  // The clients' own statements are the witness.
  await runs(cli);
  const report = await cli.json([
    'run',
    cli.profile(tuned({ enable_indexscan: false, enable_bitmapscan: false })),
  ]);
  const scans = `SELECT seq_scan FROM pg_stat_user_tables WHERE relname = 'sbtest1'`;
  await expect.poll(() => server.number(scans)).toBeGreaterThanOrEqual(report.runs[0].transactions);
  expect(await refusal(cli, ['run', cli.profile(tuned({ max_wal_size: '2GB' }))])).toContain(
    'superuser',
  );
});

test('a knob that is a command runs only once it is approved', async () => {
  const lab = await postgres();
  const [cli, found, archived] = [cliOn(lab), await lab.state(), lab.scratch('archived')];
  const archive_command = `touch ${archived}`;
  const changes = { ...tuned({ archive_mode: 'on', archive_command }), duration: ENDLESS };
  const run = ['run', cli.profile(changes)];

  const said = await refusal(cli, run);
  expect(said).toContain(archive_command);
  expect(said).toContain('--approve archive_command');
  await refusal(cli, [...run, '--approve', 'restore_command']);
  expect([await lab.state(), existsSync(archived)]).toEqual([found, false]);

  const running = cli.start([...run, '--approve', 'archive_command']);
  await expect
    .poll(() => lab.primary.setting('archive_command').catch(String))
    .toBe(archive_command);
  await lab.primary.sql(
    `SELECT pg_logical_emit_message(false, 'a', 'b')`,
    'SELECT pg_switch_wal()',
  );
  await expect.poll(() => existsSync(archived)).toBe(true);
  running.signal('SIGINT');
  await running.ended;
  expect(await lab.state()).toEqual(found);
});

test.for([
  ['port', 5999],
  ['listen_addresses', ''],
  ['hba_file', 'other.conf'],
] as const)('%s is refused, since it would lock DB Dyno out', async ([name, value]) => {
  const cli = cliOn(await postgres());
  const { status, checks } = await plan(cli, tuned({ [name]: value }));
  expect(status).toBe(2);
  expect(checks.find((check) => check.outcome === 'failed').message).toContain(name);
});

test.for([
  ['PostgreSQL', postgres, { log_line_prefix: AWKWARD, event_source: AWKWARD }],
  ['MariaDB', mariadb, { report_host: AWKWARD, report_user: AWKWARD }],
] as const)('awkward values and names stay text on %s', async ([, server, knobs]) => {
  const lab = await server();
  const { seen } = await during(lab, knobs, () =>
    Promise.all(Object.keys(knobs).map((name) => lab.primary.setting(name))),
  );
  expect(seen).toEqual(Object.values(knobs));
  expect(readdirSync(lab.sshd.home)).not.toContain('planted');

  const cli = cliOn(lab);
  expect(await refusal(cli, ['run', cli.profile(tuned({ [AWKWARD]: 1 }))])).toContain(
    'Unknown knob',
  );
  const twoLines = tuned({ [Object.keys(knobs)[0]]: 'a\nport = 1' });
  expect(await refusal(cli, ['run', cli.profile(twoLines)])).toContain('line break');
});

// Sessions that another machine runs: a real sshd, whose account has its own home and store.

import {
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { CheckedPlan, Restoration, SessionListing } from '../../src/lib/backend/types';
import {
  type Cli,
  type Database,
  freePort,
  handOver,
  startMariadb,
  startPostgres,
  startSshd,
  unprivileged,
  until,
} from '../support';
import { BENCH_PASSWORD } from '../support/database';
import { type Runner, startRunner } from '../support/runner';
import {
  cliFor,
  connectionsTo,
  ENDLESS,
  own,
  refusal,
  reportOf,
  shared,
  thorough,
  ticksOf,
  untilRun,
  workload,
} from './fixtures';
import { crash, statusesOf, tuned } from './labs';

const postgres = shared(() => startPostgres({ tls: true }));
const runner = shared(() => startRunner());

const ON = ['--on', 'gen'];
const newDatabase = async () => (await postgres()).createDatabase();

/** A CLI whose target `db` runs on the machine `gen`. */
function cliWith(gen: Runner, db: Database, target = {}, machines = {}): Cli {
  const cli = cliFor();
  const entry = { url: db.url, machines: ['gen'], ...target };
  cli.inventory({ db: entry }, { gen: gen.machine, ...machines });
  return cli;
}

const measuring = (cli: Cli, index = 0) =>
  until('a measured second', async () => {
    const run = (await cli.json(['show', 'latest'])).runs[index];
    return run.status === 'running' && run.transactions && run;
  });

/** The process that runs the session, once those that only answered a question have ended. */
const detachedOn = (gen: Runner) =>
  until('one process to be left', () => {
    const pids = gen.programs();
    return pids.length === 1 && pids[0];
  });

async function checksOf(cli: Cli, changes = {}, env = {}) {
  const { stdout, stderr } = await cli.run(['plan', cli.profile(changes), ...ON, '--json'], {
    env,
  });
  expect(stdout, stderr).toMatch(/^\{/);
  const { checks } = JSON.parse(stdout) as CheckedPlan;
  const said = (outcome: string) =>
    checks
      .filter((check) => check.outcome === outcome)
      .map(({ subject, message, problem }) => `${subject}: ${message} ${problem?.advice ?? ''}`)
      .join('\n');
  return { failed: said('failed'), passed: said('passed') };
}

function filesHolding(folder: string, text: string): string[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => readFileSync(path).includes(text));
}

describe('a handed-over session', () => {
  test('finishes after the app is killed, and is collected whole', async () => {
    const [gen, db] = await Promise.all([runner(), newDatabase()]);
    const cli = cliWith(gen, db);
    const workloads = [
      { kind: 'oltp_point_select', tables: 1, rows: 1000, duration: ENDLESS },
      { kind: 'oltp_insert', tables: 1, rows: 1000, duration: '2s' },
    ];
    const running = cli.start(['run', cli.profile({ workloads }), ...ON]);
    const first = await measuring(cli);
    await crash(running);
    const { session } = await cli.json(['show', 'latest']);

    const detached = await detachedOn(gen);
    for (const file of ['cmdline', 'environ']) {
      expect(readFileSync(`/proc/${detached}/${file}`, 'utf8')).not.toContain(BENCH_PASSWORD);
    }
    // From here to its end, nothing of this computer's is running.
    await gen.dbdyno('skip', session);
    await until('its process to end', () => gen.programs().length === 0);

    const here = await cli.json(['show', session]);
    expect(here).toMatchObject({ status: 'ok', handover: { machine: 'gen', lost: null } });
    expect(statusesOf(here)).toEqual(['skipped', 'ok']);
    expect(here.runs[0].transactions).toBeGreaterThanOrEqual(first.transactions);
    expect(here.runs[1].seconds).toBe(2);
    const inserted = (await db.number('SELECT count(*) FROM sbtest1')) - 1000;
    expect(inserted - here.runs[1].transactions).toBeGreaterThanOrEqual(0);
    expect(inserted - here.runs[1].transactions).toBeLessThanOrEqual(2 + inserted / 100);

    const there = JSON.parse(await gen.dbdyno('show', session, '--json'));
    expect({ ...here, handover: null }).toEqual(there);
    await gen.dbdyno('export', session, '--kind', 'ticks', '--out', 'ticks.json');
    const ticks = JSON.parse(readFileSync(join(gen.home, 'ticks.json'), 'utf8'));
    expect(ticks.length).toBeGreaterThan(20);
    expect(await ticksOf(cli)).toEqual(ticks);
    expect(await cli.json(['collect', session])).toEqual(here);
    await cli.succeed(['export', session, '--out', 'results.csv']);
    expect(readFileSync(join(cli.folder, 'results.csv'), 'utf8')).toMatch(/,handed_to,.*,gen,/s);
    expect((await cli.succeed(['sessions'])).stdout).toMatch(/ok .* gen$/m);

    const privateKey = readFileSync(gen.key, 'utf8').split('\n')[2];
    for (const secret of [BENCH_PASSWORD, privateKey]) {
      expect(filesHolding(gen.dataFolder, secret)).toEqual([]);
    }
    expect(filesHolding(cli.dataFolder, BENCH_PASSWORD)).toEqual([
      join(cli.dataFolder, 'inventory.json'),
    ]);
  });

  test('keeps its server to itself, outlives a lost link, and is skipped, stopped and resumed', async () => {
    const [gen, db] = await Promise.all([runner(), newDatabase()]);
    const cli = cliWith(gen, db);
    const profile = cli.profile({ clients: [1, 2], duration: ENDLESS });
    const session = (await cli.succeed(['run', profile, ...ON, '--detach'])).stdout.trim();
    await measuring(cli);
    expect(await refusal(cli, ['run', profile])).toContain(session);
    expect(await refusal(cli, ['run', profile, ...ON])).toContain(`${session}, on gen`);
    expect(await refusal(cli, ['clean', 'db'])).toContain(`${session}, on gen`);
    expect(await refusal(cli, ['delete', session])).toContain('still running');

    const interrupted = cli.start(['attach', session]);
    const follower = cli.start(['attach', session, '--json']);
    await cli.succeed(['skip', session]);
    await measuring(cli, 1);

    await gen.kill();
    const lost = await until('the lost link', async () => {
      const report = await cli.json(['show', session]);
      return report.handover.lost && report;
    });
    expect(lost.status).toBe('running');
    expect(await refusal(cli, ['stop', session])).toContain(String(gen.port));
    interrupted.signal('SIGINT');
    await interrupted.ended;
    expect(await connectionsTo(db)).toBeGreaterThanOrEqual(2);
    await gen.start();
    await untilRun(
      cli,
      'newer seconds',
      (run) => run.clients === 2 && run.seconds > lost.runs[1].seconds,
    );

    await cli.succeed(['stop', session]);
    const outcome = await follower.ended;
    expect(outcome.status).toBe(1);
    expect(statusesOf(reportOf(outcome))).toEqual(['skipped', 'interrupted']);

    await cli.succeed(['resume', session, '--detach']);
    expect((await measuring(cli, 1)).attempt).toBe(2);
    await cli.succeed(['skip', session]);
    const ended = await cli.json(['attach', session]);
    expect(ended.earlier_attempts).toHaveLength(1);
    expect((await cli.json(['run', cli.profile()])).handover).toBeNull();
  });

  test('whose process dies is put back by `restore` from here', async () => {
    const [gen, server] = await Promise.all([runner(), own(startPostgres())]);
    await server.sql('ALTER ROLE bench SUPERUSER');
    const db = await server.createDatabase();
    const cli = cliWith(gen, db, { url: db.urlWithoutPassword, via: 'gen' });
    const env = { DBDYNO_PASSWORD_DB: BENCH_PASSWORD };
    const changed = () =>
      db.number(`SELECT count(*) FROM pg_file_settings WHERE name = 'bgwriter_delay'`);
    const profile = cli.profile({ ...tuned({ bgwriter_delay: '321ms' }), duration: ENDLESS });
    await cli.succeed(['run', profile, ...ON, '--detach'], { env });
    await measuring(cli);
    expect(await changed()).toBe(1);
    await until('its processes to be gone', () => {
      for (const pid of gen.programs()) process.kill(pid, 'SIGKILL');
      return gen.programs().length === 0;
    });

    // The password was only in that process's memory.
    const without = await cli.run(['restore']);
    expect(without.status).toBe(1);
    expect(without.stderr).toMatch(/bgwriter_delay.*DBDYNO_PASSWORD_DB/);
    expect(await changed()).toBe(1);

    const { restored } = await cli.json<Restoration>(['restore'], { env });
    expect(restored.map(({ what }) => what).join()).toContain('handed to gen');
    expect(await changed()).toBe(0);
    const [listed] = await cli.json<SessionListing[]>(['sessions']);
    expect(listed.status).toBe('interrupted');
  });

  test('makes a throw-away target there, and puts its knobs back on SIGTERM', async () => {
    const gen = await runner();
    const cli = cliFor();
    const folder = join(gen.home, 'lab');
    cli.inventory(
      { db: { instance: { engine: 'postgres', machine: 'gen', folder, port: await freePort() } } },
      { gen: gen.machine },
    );
    const config = () => readFileSync(join(folder, 'data/postgresql.auto.conf'), 'utf8');
    const profile = cli.profile({ ...tuned({ shared_buffers: '48MB' }), duration: ENDLESS });
    try {
      await cli.succeed(['run', profile, ...ON, '--detach']);
      await measuring(cli);
      expect(config()).toContain('shared_buffers');
      expect(await refusal(cli, ['destroy', 'db'])).toContain('Another session is using');
      process.kill(await detachedOn(gen), 'SIGTERM');
      expect(reportOf(await cli.run(['attach', 'latest', '--json'])).reason).toBe(
        'It was stopped.',
      );
      expect(config()).not.toContain('shared_buffers');
    } finally {
      await cli.run(['stop', 'latest']);
      await cli.run(['attach', 'latest']);
      await cli.succeed(['destroy', 'db']);
    }
  });

  thorough('runs on MariaDB too, and puts its knob back', async () => {
    const [gen, server] = await Promise.all([runner(), own(startMariadb())]);
    await server.sql('GRANT ALL ON *.* TO bench');
    const db = await server.createDatabase();
    const cli = cliWith(gen, db);
    const changes = { ...workload('oltp_insert'), ...tuned({ innodb_io_capacity: 321 }) };
    const [run] = (await cli.json(['run', cli.profile(changes), ...ON])).runs;
    expect(run).toMatchObject({ status: 'ok', params: { 'knobs.innodb_io_capacity': 321 } });
    const uncounted = (await db.number('SELECT count(*) FROM sbtest1')) - 1000 - run.transactions;
    expect(run.transactions).toBeGreaterThan(0);
    expect([0, 1, 2]).toContain(uncounted);
    expect(await db.number('SELECT @@innodb_io_capacity')).toBe(200);
  });

  thorough("comes home with a search's probes, and with a tool's output", async () => {
    const [gen, db] = await Promise.all([runner(), newDatabase()]);
    const cli = cliWith(gen, db);
    const small = { kind: 'oltp_point_select', tables: 1, rows: 1000 };
    const workloads = [
      { ...small, name: 'tool', driver: 'sysbench' },
      { ...small, name: 'search', clients: 'peak' },
    ];
    const here = await cli.json([
      'run',
      cli.profile({ workloads, duration: '2s', peak: { clients: [1, 4] } }),
      ...ON,
    ]);
    expect(here.probes.length).toBeGreaterThan(1);
    const there = JSON.parse(await gen.dbdyno('show', here.session, '--json'));
    expect({ ...here, handover: null }).toEqual(there);
    const output = await gen.dbdyno('show', here.session, '--tools');
    expect(output).toContain('SQL statistics');
    expect((await cli.succeed(['show', here.session, '--tools'])).stdout).toBe(output);
  });

  test("takes along the approval of own SQL, and a server's certificate", async () => {
    const [gen, server, db] = await Promise.all([runner(), postgres(), newDatabase()]);
    const cli = cliWith(gen, db);
    // Only this computer's user can read it.
    mkdirSync(join(cli.folder, 'private'), { mode: 0o700 });
    const ca = cli.write('private/ca.pem', readFileSync(server.ca));
    const url = `${db.url}?sslmode=verify-ca&sslrootcert=${ca}`;
    // The server is then known by its address alone, which reads differently on the two sides.
    await db.sql('REVOKE EXECUTE ON FUNCTION pg_control_system() FROM PUBLIC');
    cli.inventory({ db: { url, via: 'gen' } }, { gen: gen.machine });
    const transactions = [{ name: 'one', sql: 'SELECT 1' }];
    const args = ['run', cli.profile({ workloads: [{ kind: 'custom', transactions }] }), ...ON];
    expect(await refusal(cli, args)).toContain('--approve sql');
    const report = await cli.json([...args, '--approve', 'sql']);
    expect(report.runs[0].transactions).toBeGreaterThan(0);
    expect(report.targets.db).toMatchObject({ encrypted: true, machines: ['local'] });
    expect(report.targets.db.url).toContain(gen.dataFolder);
  });
});

describe('the checks before a hand-over', () => {
  test('refuse by name what has a meaning only on this computer', async () => {
    const [gen, db] = await Promise.all([runner(), newDatabase()]);
    const cli = cliFor();
    const targets = {
      loopback: db.url,
      file: 'sqlite://target.db',
      key: { url: `${db.url}?sslcert=me.crt&sslkey=me.key`, machines: ['gen'] },
      hook: {
        nodes: [
          { url: db.url, machine: 'gen' },
          { role: 'proxy', stop: 'a', start: 'b' },
        ],
      },
      tunnel: { url: db.url, machines: ['watched'] },
    };
    const watched = { node_exporter: `http://127.0.0.1:${gen.port}/metrics` };
    cli.inventory(targets, { gen: gen.machine, watched });
    const contenders = Object.keys(targets).map((name) => ({ name, target: name }));
    const { failed } = await checksOf(cli, { contenders });
    expect(failed).toMatch(/^loopback: It is on this computer/m);
    expect(failed).toMatch(/^file: It is on this computer .*target\.db/m);
    expect(failed).toMatch(/^key: .*me\.key.*never copied/m);
    expect(failed).toMatch(/^hook: The commands of hook proxy are for this computer/m);
    expect(failed).toMatch(/^tunnel: .*this computer's loopback/m);
    expect(failed).toMatch(/^watched: .*this computer's loopback/m);

    const both = cli.profile({ contenders, load_machines: ['local', 'gen'] });
    expect(await refusal(cli, ['plan', both, ...ON])).toContain('both local and gen');
    expect(await refusal(cli, ['plan', both, '--on', 'watched'])).toContain('not reached over SSH');
    expect(await db.tables()).toEqual([]);
  });

  test('refuse an address that leads to another server from there', async () => {
    const [gen, here, there] = await Promise.all([runner(), postgres(), own(startPostgres())]);
    // A socket in the working folder, which is not the same on the two sides.
    const cli = cliWith(gen, here, {
      url: `postgres://bench:${BENCH_PASSWORD}@/bench?host=/proc/self/cwd`,
    });
    for (const [folder, server] of [
      [cli.folder, here],
      [gen.home, there],
    ] as const) {
      symlinkSync(join(server.socket, `.s.PGSQL.${server.port}`), join(folder, '.s.PGSQL.5432'));
    }
    expect((await checksOf(cli)).failed).toMatch(
      /^db: .*one server from here, and to another from gen/,
    );
  });

  test('say which machine it cannot log in to, until it has a key of its own', async () => {
    const [gen, other, db] = await Promise.all([runner(), own(startSshd()), newDatabase()]);
    const cli = cliWith(gen, db, {}, { other: other.machine });
    const changes = { load_machines: ['gen', 'other'], ...workload('oltp_point_select') };
    const { failed } = await checksOf(cli, changes);
    expect(failed).toMatch(/^other: From gen: .*gen logs in with its own keys/m);

    mkdirSync(join(gen.home, '.ssh'), { recursive: true });
    copyFileSync(await other.createKey(''), join(gen.home, '.ssh/id_ed25519'));
    await handOver(join(gen.home, '.ssh'), unprivileged);
    // It has never seen that machine's host key: the trust in it travels, as does the agent.
    const report = await cli.json(['run', cli.profile(changes), ...ON]);
    expect(report.runs[0]).toMatchObject({ status: 'ok', load_machines: ['local', 'other'] });
  });

  test('pass over a dbdyno that does not fit, and upload one that does', async () => {
    const [gen, db] = await Promise.all([own(startRunner({ bare: true })), newDatabase()]);
    const cli = cliWith(gen, db);
    const older = '#!/bin/sh\necho \'@dbdyno {"Greeting":{"version":"0.0.1","folder":""}}\'\n';
    writeFileSync(join(gen.home, '.local/bin/dbdyno'), older, { mode: 0o755 });

    const env = { DBDYNO_LINUX_CLI: cli.write('dbdyno-for-a-mac', 'Mach-O') };
    const { failed } = await checksOf(cli, {}, env);
    expect(failed).toMatch(/^gen: There is no dbdyno \S+ that runs on gen/);
    expect(failed).toMatch(/DB Dyno 0\.0\.1.*not a 64-bit Linux program.*cargo install/s);

    expect(await checksOf(cli)).toEqual({
      failed: '',
      passed: expect.stringMatching(/^gen: Runs the session .* at .*\.cache\/dbdyno\//),
    });
  });
});

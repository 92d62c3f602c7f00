// Throw-away targets: made, used, restarted and destroyed, here and through a real sshd.

import { existsSync, mkdirSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import type { InventoryView, TargetFacts, TargetNode } from '../../src/lib/backend/types';
import {
  type Cli,
  LOOPBACK,
  freePort,
  handOver,
  isRoot,
  mysqlFolder,
  mysqlMissing,
  output,
  removeFolder,
  startSshd,
  temporaryFolder,
  unprivileged,
  until,
} from '../support';
import { ENDLESS, cliFor, refusal, runs, shared, startMeasuring, thorough } from './fixtures';

const sshd = shared(() => startSshd());

/** Also too long for a socket. */
const ODD = `it's a "folder" $(touch x) $HOME; #1 *é ${'long'.repeat(20)}`;

/** A CLI without targets, and a folder whose servers end with the test. */
function lab(): { cli: Cli; disk: string } {
  const [cli, disk] = [cliFor(), temporaryFolder('instance')];
  cli.inventory({});
  onTestFinished(async () => {
    for (const control of files(disk).filter((path) => path.endsWith('/control'))) {
      await output(['sh', control, 'kill']);
    }
    removeFolder(disk);
  });
  return { cli, disk };
}

function files(folder: string): string[] {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map((it) => join(it.parentPath, it.name));
}

function commandLines(): Map<number, string> {
  const lines = new Map<number, string>();
  for (const pid of readdirSync('/proc').map(Number).filter(Boolean)) {
    try {
      lines.set(pid, readFileSync(`/proc/${pid}/cmdline`, 'utf8'));
    } catch {
      // It has ended meanwhile.
    }
  }
  return lines;
}

function serversIn(folder: string): number[] {
  return [...commandLines()].filter(([, line]) => line.includes(folder)).map(([pid]) => pid);
}

async function targets(cli: Cli) {
  return (await cli.json<InventoryView>(['targets'])).targets;
}

async function expectNothingLeft(cli: Cli, disk: string) {
  expect(readdirSync(disk)).toEqual([]);
  expect(serversIn(disk)).toEqual([]);
  expect(await targets(cli)).not.toHaveProperty('db');
}

const passwordIn = (folder: string) => readFileSync(join(folder, 'password'), 'utf8').trim();
const shell = (command = 'false') => output(['sh', '-c', command]);
const flags = (engine: string, folder: string) => ['db', '--engine', engine, '--folder', folder];

async function sql({ url = '' }: TargetNode, password: string, text: string) {
  const client = new pg.Client(url.replace('@', `:${password}@`));
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

/** The addresses, as /proc spells them, on which the process has a listening TCP socket. */
async function listening(pid: number, port: number): Promise<string[]> {
  const tables = await shell(`cat /proc/${pid}/net/tcp*`);
  const hex = port.toString(16).toUpperCase().padStart(4, '0');
  return [...tables.matchAll(new RegExp(`(\\w+):${hex} \\S+ 0A`, 'g'))].map((match) => match[1]);
}

test.for([
  ['postgres', [], 'data/postgresql.auto.conf', `shared_buffers = 'plenty'`],
  ['mariadb', [], 'conf.d/dbdyno.cnf', '[mysqld]\nplenty = 1'],
  ['mysql', ['--binaries', join(mysqlFolder, 'bin')], 'conf.d/dbdyno.cnf', '[mysqld]\nplenty = 1'],
] as const)(
  '%s is made in an oddly named folder, used, restarted and destroyed',
  async ([engine, more, optionFile, mistake], { skip }) => {
    if (engine === 'mysql' && mysqlMissing) skip(mysqlMissing);
    const { cli, disk } = lab();
    const folder = join(disk, 'parent', ODD);
    const creating = cli.start(['create', ...flags(engine, folder), ...more, '--json']);
    const seen = new Set<string>();
    const created = await until(
      'the creation',
      () => (commandLines().forEach((line) => seen.add(line)), creating.outcome),
      170_000,
    );
    expect(created.status, created.stderr).toBe(0);
    expect((JSON.parse(created.stdout) as TargetFacts).engine).toBe(engine);
    expect((await runs(cli))[0].status).toBe('ok');

    // It is private.
    const { nodes, address } = (await targets(cli)).db;
    const [pid] = serversIn(disk);
    const password = passwordIn(folder);
    expect(password).toMatch(/^\w{32,}$/);
    expect(statSync(join(folder, 'password')).mode & 0o777).toBe(0o600);
    const holders = [...files(cli.folder), ...files(disk)].filter((path) =>
      readFileSync(path).includes(password),
    );
    expect(holders).toEqual([join(folder, 'password')]);
    expect([...seen, created.stdout, created.stderr].join()).not.toContain(password);
    expect(await listening(pid, address.port ?? 0)).toEqual(['0100007F']);
    expect(readFileSync(`/proc/${pid}/status`, 'utf8')).not.toMatch(/^Uid:\s+0\b/m);
    const stranger = ['test', 'other', '--target', `other=${nodes[0].url}`];
    expect(await refusal(cli, stranger)).toContain('needs a password');

    // Its commands can be repeated, survive a kill, and report a server that does not come up.
    const { stop, start } = nodes[0];
    await shell(start);
    expect(serversIn(disk)).toContain(pid);
    process.kill(pid, 'SIGKILL');
    await shell(start);
    await cli.succeed(['test', 'db']);
    await shell(`${stop} && ${stop}`);
    expect(serversIn(disk)).toEqual([]);
    writeFileSync(join(folder, optionFile), mistake);
    await expect(shell(start)).rejects.toThrow('plenty');
    writeFileSync(join(folder, optionFile), '');
    await cli.succeed(['create', 'db']);
    expect(passwordIn(folder)).toBe(password);

    await cli.succeed(['destroy', 'db']);
    await expectNothingLeft(cli, disk);
  },
);

test('a session makes an entry with standbys and a WAL folder, through SSH', async () => {
  const { cli, disk } = lab();
  const { machine } = await sshd();
  await handOver(disk, unprivileged);
  const [folder, wal, far] = [join(disk, 'lab'), join(disk, `wal ${ODD}`), join(disk, 'far')];
  const standbys = [
    { synchronous: true, port: await freePort() },
    { machine: 'two', folder: far, port: await freePort() },
  ];
  const instance = { engine: 'postgres', machine: 'one', folder, wal_folder: wal };
  const machines = { one: machine, two: machine };
  const port = await freePort();
  cli.inventory({ db: { instance: { ...instance, port, standbys } } }, machines);
  expect((await runs(cli))[0].status).toBe('ok');

  const [primary, first, second] = (await targets(cli)).db.nodes;
  const password = passwordIn(folder);
  expect([primary, first, second].map(({ role, machine }) => `${role} ${machine}`)).toEqual([
    'primary one',
    'standby one',
    'standby two',
  ]);
  const replication = `SELECT application_name || ' ' || sync_state AS line FROM pg_stat_replication`;
  expect(await sql(primary, password, `${replication} ORDER BY 1`)).toEqual([
    { line: 'standby1 sync' },
    { line: 'standby2 async' },
  ]);
  for (const part of ['', 'standby1', 'standby2']) {
    expect(readdirSync(join(wal, part, 'pg_wal')).join()).toMatch(/[0-9A-F]{24}/);
  }
  expect(files(cli.folder).filter((path) => readFileSync(path).includes(password))).toEqual([]);

  // A standby that missed whole WAL files catches up, once it has been started again.
  await shell(second.stop);
  for (const table of ['a', 'b', 'c']) {
    await sql(primary, password, `CREATE TABLE ${table} AS SELECT 7 AS n, pg_switch_wal()`);
    await sql(primary, password, 'CHECKPOINT');
  }
  await cli.succeed(['create', 'db']);
  await expect.poll(() => sql(second, password, 'SELECT n FROM c')).toEqual([{ n: 7 }]);

  // What the entry no longer names is destroyed too.
  cli.inventory({ db: { instance: { ...instance, port } } }, machines);
  expect(await refusal(cli, ['create', 'db'])).toContain('standbys [synchronous, asynchronous]');
  await cli.succeed(['destroy', 'db']);
  await expectNothingLeft(cli, disk);
});

test('a creation that fails says why and leaves nothing', async () => {
  const { cli, disk } = lab();
  const create = ['create', ...flags('postgres', join(disk, 'a', 'b'))];
  const port = await freePort();
  const squatter = createServer().listen(port, LOOPBACK);
  onTestFinished(() => void squatter.close());
  for (const [more, cause] of [
    [['--binaries', cli.home], `not found in ${cli.home}`],
    [['--machine', 'db9'], 'Unknown machine'],
    [['--port', `${port}`], `port ${port} is taken`],
    [['--wal-folder', cli.folder], 'not an empty folder'],
    [['--standbys', '1', '--synchronous-standbys', '2'], 'more than --standbys'],
  ] as const) {
    expect(await refusal(cli, [...create, ...more])).toContain(cause);
    await expectNothingLeft(cli, disk);
  }

  // By now the primary runs.
  const instance = {
    engine: 'postgres',
    folder: disk,
    port: await freePort(),
    standbys: [{ port }],
  };
  cli.inventory({ db: { instance } });
  expect(await refusal(cli, ['create', 'db'])).toContain(`port ${port} is taken`);
  expect([...readdirSync(disk), ...serversIn(disk)]).toEqual([]);
});

test('a folder that is not ours is neither used nor deleted', async () => {
  const { cli, disk } = lab();
  mkdirSync(join(disk, 'data'));
  writeFileSync(join(disk, 'data', 'precious'), '');
  cli.inventory({ db: { instance: { engine: 'postgres', folder: disk } }, file: 'sqlite://a.db' });
  expect(await refusal(cli, ['create', 'db'])).toContain('not an empty folder');
  expect(await refusal(cli, ['destroy', 'file'])).toContain('not a throw-away instance');
  await cli.succeed(['destroy', 'db']);
  expect(files(disk)).toEqual([join(disk, 'data', 'precious')]);
});

thorough(
  'a creation behind an SSH alias that was killed can be destroyed, or made again',
  async () => {
    const { cli, disk } = lab();
    const { machine, user, port } = await sshd();
    const alias = `Host alias\nHostName ${LOOPBACK}\nUser ${user}\nPort ${port}\n`;
    cli.inventory(
      {},
      { box: { ...machine, ssh: 'alias', ssh_config: cli.write('config', alias) } },
    );
    await handOver(disk, unprivileged);
    const create = ['create', ...flags('postgres', disk), '--machine', 'box'];
    const killHalfway = async () => {
      const creating = cli.start(create);
      await until('initdb', () => existsSync(join(disk, 'data', 'PG_VERSION')));
      creating.signal('SIGKILL');
      await creating.ended;
    };
    await killHalfway();
    await cli.succeed(['destroy', 'db']);
    await expectNothingLeft(cli, disk);

    await killHalfway();
    await cli.succeed(create);
    expect((await targets(cli)).db.instance?.host).toBe(LOOPBACK);
    const running = await startMeasuring(cli, { duration: ENDLESS });
    expect(await refusal(cli, ['destroy', 'db'])).toContain('session');
    running.signal('SIGINT');
    await running.ended;

    // A folder that was there before stays, and so does what someone else has put into it.
    writeFileSync(join(disk, 'notes.txt'), '');
    await cli.succeed(['destroy', 'db']);
    expect(readdirSync(disk)).toEqual(['notes.txt']);
  },
);

test("root is told when the server's account cannot reach the folder", async ({ skip }) => {
  if (!isRoot) skip('It needs root.');
  const { cli, disk } = lab();
  const closed = join(disk, 'closed');
  mkdirSync(closed, { mode: 0o700 });
  const said = await refusal(cli, ['create', ...flags('postgres', join(closed, 'lab'))]);
  expect(said).toContain(`that account cannot reach ${closed}/lab`);
  await expectNothingLeft(cli, closed);
});

test('with a host, it listens on that address alone', async ({ skip }) => {
  const network = 'ip link set lo up && ip address add 192.0.2.7/32 dev lo && exec "$@"';
  const under = ['unshare', '--net', 'sh', '-c', network, 'sh'];
  await output([...under, 'true']).catch(() => skip('It needs root, for a network namespace.'));
  const { cli, disk } = lab();
  const create = ['create', ...flags('postgres', disk), '--port', '5432', '--standbys', '1'];
  expect(await refusal(cli, [...create, '--host', '192.0.2.8'], { under })).toContain(
    'not an address of local',
  );
  await cli.succeed([...create, '--host', '192.0.2.7'], { under });
  const [pid] = serversIn(disk);
  for (const port of [5432, 5433]) expect(await listening(pid, port)).toEqual(['070200C0']);
});

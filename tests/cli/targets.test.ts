// Reaching a database: what is detected, TLS, sockets, and the cause of each failure.

import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { LOOPBACK, mysqlMissing, startMariadb, startMysql, startPostgres } from '../support';
import { issueCertificates } from '../support/certificates';
import { cliFor, own, refusal, runs, shared, sqliteFile } from './fixtures';

const factsOf = (url: string) => cliFor(url).json(['test', 'db']);
const causeOf = (url: string) => refusal(cliFor(url), ['test', 'db']);

const postgres = shared(() => startPostgres({ tls: true }));

describe.for([
  { engine: 'postgres', name: 'PostgreSQL', secure: postgres },
  { engine: 'mariadb', name: 'MariaDB', secure: shared(() => startMariadb({ tls: true })) },
  { engine: 'mysql', name: 'MySQL', secure: shared(() => startMysql({ tls: true })) },
])('$name', ({ engine, name, secure }) => {
  beforeEach(({ skip }) => skip(engine === 'mysql' && Boolean(mysqlMissing), mysqlMissing));

  // First, so that MySQL has not yet cached the password and needs its full exchange.
  test('is detected with its version, without TLS', async () => {
    const server = await secure();
    const [{ banner }] = await server.sql('SELECT version() AS banner');
    expect(await factsOf(`${server.url}?sslmode=disable`)).toMatchObject({
      engine,
      engine_name: name,
      version: /\d+(\.\d+)+/.exec(banner)[0],
      banner,
      encrypted: false,
    });
  });

  test.for(['prefer', 'require', 'verify-ca', 'verify-full'])(
    'is reached encrypted in the mode %s',
    async (mode) => {
      const { url, ca } = await secure();
      const authority = mode.startsWith('verify') ? `&sslrootcert=${ca}` : '';
      expect((await factsOf(`${url}?sslmode=${mode}${authority}`)).encrypted).toBe(true);
    },
  );

  test('is refused when another authority signed its certificate', async () => {
    const { ca } = await issueCertificates(cliFor().folder);
    const url = `${(await secure()).url}?sslmode=verify-ca&sslrootcert=${ca}`;
    expect(await causeOf(url)).toMatch(/TLS.*certificate/s);
  });

  test('under another name passes verify-ca, but not verify-full', async () => {
    const { url, ca } = await secure();
    const renamed = `${url.replace(LOOPBACK, 'localhost')}?sslrootcert=${ca}`;
    expect((await factsOf(`${renamed}&sslmode=verify-ca`)).encrypted).toBe(true);
    expect(await causeOf(`${renamed}&sslmode=verify-full`)).toMatch(/TLS.*name/s);
  });

  test('runs a workload through its Unix socket, in a database with a Chinese name', async () => {
    const db = await (await secure()).createDatabase('压测 库');
    const [run] = await runs(cliFor(db.socketUrl.replace(LOOPBACK, '')));
    expect(run.transactions).toBeGreaterThan(0);
    expect(await db.tables()).toContain('sbtest1');
  });

  test('says that the password is wrong, without repeating it', async () => {
    const server = await secure();
    const cause = await causeOf(server.urlAs(server.user, 'not-this-one'));
    expect(cause).toMatch(/log in.*bench.*password/is);
    expect(cause).not.toContain('not-this-one');
  });

  test('names a database that does not exist', async () => {
    expect(await causeOf(`${(await secure()).url}_typo`)).toContain('"bench_typo"');
  });
});

test.for([
  ['PostgreSQL', startPostgres],
  ['MariaDB', startMariadb],
])('%s without TLS is refused where TLS is required, and then as dead', async ([, start]) => {
  const server = await own(start());
  expect((await factsOf(server.url)).encrypted).toBe(false);
  expect(await causeOf(`${server.url}?sslmode=require`)).toContain('TLS');

  await server.shutDown();
  const cli = cliFor(server.url);
  const said = await refusal(cli, ['run', cli.profile()]);
  expect(said).toContain(`${LOOPBACK}:${server.port}`);
  expect(said).toContain('refused');
  expect(await cli.json(['sessions'])).toEqual([]);
  expect(await causeOf(server.socketUrl)).toContain('no such socket');
});

test('a host that accepts the connection and says nothing is given up on', async () => {
  const silent = createServer((socket) => socket.on('error', () => {}).resume());
  onTestFinished(() => void silent.close());
  await once(silent.listen(0, LOOPBACK), 'listening');
  const url = `postgres://bench:x@${LOOPBACK}:${silent.address().port}/bench`;
  expect(await causeOf(url)).toMatch(/no answer/);
});

test("libpq's variables neither redirect nor alter a run", async () => {
  const db = await (await postgres()).createDatabase();
  const cli = cliFor(db.url);
  const env = {
    PGHOST: cli.folder,
    PGUSER: 'somebody',
    PGDATABASE: 'bench',
    PGSSLMODE: 'disable',
    PGOPTIONS: '-c default_transaction_read_only=on',
  };
  const report = await cli.json(['run', cli.profile()], { env });
  expect(report.targets.db.encrypted).toBe(true);
  expect(await db.tables()).toContain('sbtest1');
});

describe('SQLite', () => {
  test('is detected, and testing it creates no file', async () => {
    const cli = cliFor();
    const facts = await cli.json(['test', 'db']);
    expect(facts).toMatchObject({ engine: 'sqlite', version: expect.stringMatching(/^3\.\d+/) });
    expect(existsSync(sqliteFile(cli))).toBe(false);
  });

  test('leaves alone a file that is no database', async () => {
    const cli = cliFor();
    const text = 'These are my notes.\n'.repeat(100);
    cli.write('target.db', text);
    expect(await refusal(cli, ['run', cli.profile()])).toContain('not a database');
    expect(readFileSync(sqliteFile(cli), 'utf8')).toBe(text);
  });
});

test('--target beats --inventory, which replaces the data folder’s', async () => {
  const cli = cliFor();
  const targets = { db: { url: (await postgres()).url } };
  const inventory = ['--inventory', cli.write('other.json', { version: 1, targets })];
  const target = ['--target', `db=sqlite://${join(cli.folder, 'other.db')}`];
  expect((await cli.json(['test', 'db', ...inventory])).engine).toBe('postgres');
  expect((await cli.json(['test', 'db', ...inventory, ...target])).engine).toBe('sqlite');
});

// Where passwords come from, and where they must never end up.

import { readFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startKeyring, startMariadb, startPostgres, startSshd } from '../support';
import { cliFor, own, refusal, runs, shared } from './fixtures';

const postgres = shared(() => startPostgres());
const mariadb = shared(() => startMariadb());

function filesHolding(folder: string, secret: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter(
    (name) =>
      statSync(join(folder, name)).isFile() && readFileSync(join(folder, name)).includes(secret),
  );
}

test.for([
  ['PGPASSWORD', postgres],
  ['MYSQL_PWD', mariadb],
])('a password comes from %s, unless the target has its own variable', async ([name, start]) => {
  const { urlWithoutPassword, password } = await start();
  const cli = cliFor(urlWithoutPassword);
  expect(await refusal(cli, ['test', 'db'])).toContain('DBDYNO_PASSWORD_DB');
  await cli.succeed(['test', 'db'], { env: { [name]: password } });
  await cli.succeed(['test', 'db'], { env: { [name]: 'wrong', DBDYNO_PASSWORD_DB: password } });
});

test('a password full of punctuation works as pasted and as escaped', async () => {
  const server = await postgres();
  const password = 'p@ss/wo:rd#密码';
  await server.sql(`CREATE ROLE odd LOGIN PASSWORD '${password}'`);
  await cliFor(server.urlAs('odd', password)).succeed(['test', 'db']);
  await cliFor(server.urlAs('odd').replace('odd', `odd:${password}`)).succeed(['test', 'db']);
});

test('the keyring keeps a password for later processes, and for that server only', async () => {
  const { env } = await own(startKeyring());
  const { urlWithoutPassword, password } = await postgres();
  const cli = cliFor(urlWithoutPassword);
  await cli.succeed(['login', 'db'], { env, stdin: `${password}\n` });

  expect((await runs(cli, {}, { env }))[0].status).toBe('ok');
  expect(filesHolding(cli.folder, password)).toEqual([]);
  await refusal(cli, ['test', 'db']);
  // This server takes the same password, so only withholding it can fail.
  cli.inventory({ db: (await own(startPostgres())).urlWithoutPassword });
  await refusal(cli, ['test', 'db'], { env });
});

test('without a keyring, login says so instead of pretending to save', async () => {
  const { urlWithoutPassword, password } = await postgres();
  const cli = cliFor(urlWithoutPassword);
  expect(await refusal(cli, ['login', 'db'], { stdin: password })).toMatch(/keyring/i);
  expect(filesHolding(cli.folder, password)).toEqual([]);
});

test('planted passwords reach no store, export or output', async () => {
  const [pg, maria, sshd] = [await postgres(), await mariadb(), await own(startSshd())];
  const cli = cliFor();
  const inventory = cliFor().write('inventory.json', {
    version: 1,
    machines: { box: { ssh: sshd.ssh, known_hosts: sshd.knownHosts } },
    targets: { pg: { url: pg.url, machines: ['box'] } },
  });
  const sources = ['--inventory', inventory, '--target', `maria=${maria.url}`];
  const env = { DBDYNO_SSH_PASSWORD_BOX: sshd.password };
  const profile = cli.profile({
    contenders: ['pg', 'maria'].map((target) => ({ name: target, target })),
  });

  let said = '';
  for (const args of [
    ['run', profile],
    ...[[], ['--json']].flatMap((json) => [
      ['plan', profile, ...json],
      ['targets', ...json],
      ['test', 'pg', ...json],
      ['sessions', ...json],
      ['show', 'latest', ...json],
    ]),
    ['export', 'latest', '--out', 'results.csv'],
    ['export', 'latest', '--out', 'results.json'],
    ['export', 'latest', '--out', 'ticks.csv', '--kind', 'ticks'],
    ['clean', 'maria'],
  ]) {
    const { stdout, stderr } = await cli.succeed([...sources, ...args], { env });
    said += stdout + stderr;
  }
  for (const mistake of [pg.url, `db=${pg.url}?nonsense=1`, `db=x${pg.url}`, `db=${pg.url}_typo`]) {
    said += await refusal(cli, ['test', 'db', '--target', mistake]);
  }
  said += await refusal(cli, ['test', pg.url]);

  // The search does see into the store: the rest of the URL is there.
  expect(filesHolding(cli.dataFolder, `${pg.host}:${pg.port}`)).not.toEqual([]);
  for (const secret of [pg.password, sshd.password]) {
    expect(said).not.toContain(secret);
    expect(filesHolding(cli.folder, secret)).toEqual([]);
  }
});

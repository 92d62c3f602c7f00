// A machine over SSH. The sshd runs on this one, so what it reports can be checked directly.

import { readFileSync } from 'node:fs';
import { cpus, release, totalmem } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startPostgres, startSshd, until } from '../support';
import {
  ENDLESS,
  cliFor,
  own,
  refusal,
  reportOf,
  shared,
  startMeasuring,
  sum,
  ticksOf,
  untilRun,
  warningsOf,
} from './fixtures';

const sshd = shared(() => startSshd());
const postgres = shared(() => startPostgres());

async function cliWith(machine) {
  const cli = cliFor();
  cli.inventory({ db: { url: (await postgres()).url, machines: ['box'] } }, { box: machine });
  return cli;
}

test('its hardware and its samples are stored with the session', async () => {
  const cli = await cliWith((await sshd()).machine);
  const report = await cli.json(['run', cli.profile({ duration: '4s' })]);
  const hardware = { kernel: release(), cores: cpus().length, memory_bytes: totalmem() };
  expect(report.machines).toMatchObject({ box: hardware, local: hardware });
  expect(report.targets.db.volume.file_system).toMatch(/\w/);

  const ticks = (await ticksOf(cli)).filter(
    (tick) => tick.machine === 'box' && tick.value !== null,
  );
  const panels = new Set(ticks.map((tick) => tick.panel));
  expect([...panels]).toEqual(expect.arrayContaining(['cpu', 'cores', 'memory', 'network']));
  const cpu = ticks.filter((tick) => tick.panel === 'cpu');
  const seconds = [...new Set(cpu.map((tick) => tick.second))];
  expect(seconds.length).toBeGreaterThanOrEqual(2);
  for (const second of seconds) {
    const busy = sum(cpu.filter((tick) => tick.second === second).map((tick) => tick.value));
    expect(busy).toBeGreaterThan(0);
    expect(busy).toBeLessThan(100.5);
  }
});

test('an unknown host key is shown, and trusted only by its own fingerprint', async () => {
  const { ssh, key, fingerprint } = await sshd();
  const cli = await cliWith({ ssh, key });
  expect(await refusal(cli, ['run', cli.profile()])).toContain(fingerprint);
  await refusal(cli, ['trust', 'box', '--fingerprint', `SHA256:${'A'.repeat(43)}`]);
  await refusal(cli, ['test', 'box']);

  await cli.succeed(['trust', 'box', '--fingerprint', fingerprint]);
  expect((await cli.json(['test', 'box'])).kernel).toBe(release());
  expect(readFileSync(join(cli.home, '.ssh', 'known_hosts'), 'utf8')).toContain('ssh-ed25519');
});

test('a changed host key is refused, and cannot be trusted away', async () => {
  const server = await sshd();
  const cli = await cliWith({ ssh: server.ssh, key: server.key });
  const entry = `[${server.host}]:${server.port} ${readFileSync(`${server.key}.pub`, 'utf8')}`;
  const knownHosts = cli.write('home/.ssh/known_hosts', entry);

  expect(await refusal(cli, ['test', 'box'])).toMatch(/changed/);
  await refusal(cli, ['trust', 'box', '--fingerprint', server.fingerprint]);
  expect(readFileSync(knownHosts, 'utf8')).toBe(entry);
});

test('a password or a passphrase comes from the environment, and a wrong one is named', async () => {
  const server = await sshd();
  const { ssh, known_hosts } = server.machine;
  for (const [machine, variable, secret, cause] of [
    [{ ssh, known_hosts }, 'DBDYNO_SSH_PASSWORD_BOX', server.password, /password/i],
    [
      { ssh, known_hosts, key: await server.createKey('open sesame') },
      'DBDYNO_SSH_PASSPHRASE_BOX',
      'open sesame',
      /passphrase/i,
    ],
  ]) {
    const cli = await cliWith(machine);
    expect(await refusal(cli, ['test', 'box'])).toContain(variable);
    expect(await refusal(cli, ['test', 'box'], { env: { [variable]: 'wrong' } })).toMatch(cause);
    await cli.succeed(['test', 'box'], { env: { [variable]: secret } });
  }
});

test('an alias in ~/.ssh/config leads through its ProxyJump', async () => {
  const [inner, gate] = [await sshd(), await own(startSshd())];
  const cli = await cliWith({ ssh: 'inner' });
  const block = (alias, { host, port, user, key }) =>
    `Host ${alias}\n  HostName ${host}\n  Port ${port}\n  User ${user}\n  IdentityFile ${key}\n`;
  cli.write('home/.ssh/config', `${block('gate', gate)}${block('inner', inner)}  ProxyJump gate\n`);
  cli.write(
    'home/.ssh/known_hosts',
    [inner, gate].map((each) => readFileSync(each.knownHosts, 'utf8')).join(''),
  );
  await cli.succeed(['test', 'box']);
  expect(gate.log()).toContain('Accepted publickey');
});

test('losing SSH leaves a gap and a warning, while the load goes on and the samples return', async () => {
  const server = await own(startSshd());
  const cli = await cliWith(server.machine);
  const running = await startMeasuring(cli, { duration: ENDLESS });
  await server.kill();
  const lost = await untilRun(cli, 'a warning', (run) =>
    warningsOf(run).includes('missing_samples'),
  );

  await server.start();
  const cpuOf = async () =>
    (await ticksOf(cli)).filter((tick) => tick.machine === 'box' && tick.panel === 'cpu');
  await until('samples to return', async () =>
    (await cpuOf()).some((tick) => tick.second > lost.seconds + 1 && tick.value !== null),
  );
  running.signal('SIGINT');
  const [run] = reportOf(await running.ended).runs;
  expect(run.transactions).toBeGreaterThan(lost.transactions);
  expect(warningsOf(run)).not.toContain('outage');
});

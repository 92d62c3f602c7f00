// The Debian package, once `npm run test:installed` has installed it.

import { existsSync, readFileSync, readdirSync, statSync } from 'node:fs';
import { machine } from 'node:os';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { own } from '../cli/fixtures';
import { handOver, output, repository, unprivileged } from '../support';
import { Desktop } from '../window/desktop';
import { readPng } from '../window/png';
import { asUser, expectQuickStart, expectRemoteRuns, scratch, userOf } from './user';

const CLI = '/usr/bin/dbdyno';
const AGENT = `/usr/lib/dbdyno/dbdyno-agent-linux-${machine()}`;
const PROFILES = '/usr/share/dbdyno/profiles';

afterEach(() => void vi.unstubAllEnvs());

test('it has every profile, a desktop entry with its icon, and a static agent', async () => {
  const namesIn = (folder: string) => readdirSync(folder, { recursive: true }).sort();
  expect(namesIn(PROFILES)).toEqual(namesIn(join(repository, 'profiles')));
  expect(readdirSync('/usr/lib/dbdyno').filter((name) => !name.startsWith('dbdyno-'))).toEqual([]);

  const entry = '/usr/share/applications/dbdyno.desktop';
  expect(await output(['desktop-file-validate', entry])).toBe('');
  const field = (key: string) => RegExp(`^${key}=(.+)`, 'm').exec(readFileSync(entry, 'utf8'))![1];
  expect(existsSync(`/usr/bin/${field('Exec')}`)).toBe(true);
  expect(existsSync(`/usr/share/icons/hicolor/128x128/apps/${field('Icon')}.png`)).toBe(true);

  expect(await output(['readelf', '--program-headers', AGENT])).not.toContain('INTERP');
  const depends = await output(['dpkg-query', '--show', '--showformat=${Depends}', 'dbdyno']);
  for (const name of ['libc6 (>=', 'libssl3', 'libwebkit2gtk-4.1']) expect(depends).toContain(name);
});

test('bash, zsh and fish find its completions', async () => {
  const ask = (...command: string[]) => output(command, { env: { HOME: scratch() } });
  const bash = `. /usr/share/bash-completion/completions/dbdyno
    COMP_WORDS=(dbdyno ses) COMP_CWORD=1; _dbdyno dbdyno ses dbdyno; echo "\${COMPREPLY[@]}"`;
  expect(await ask('bash', '-c', bash)).toBe('sessions\n');
  expect(await ask('fish', '-c', 'complete -C "dbdyno ses"')).toMatch(/^sessions\t/);
  const zsh = 'autoload compinit; compinit -D -u; print $_comps[dbdyno]';
  expect(await ask('zsh', '-fc', zsh)).toBe('_dbdyno\n');
});

test('its command line runs the quick start', async () => {
  await expectQuickStart(await userOf(CLI), `${PROFILES}/quick-start.json`);
});

test('its agent makes load on another machine, and a session is handed over', async () => {
  await expectRemoteRuns(await userOf(CLI), AGENT);
});

test('its window runs the quick start, and draws a figure for the command line', async () => {
  vi.stubEnv('DBDYNO_BINARY', asUser(CLI));
  vi.stubEnv('DBDYNO_DESKTOP_BINARY', asUser('/usr/bin/dbdyno-desktop'));
  const desktop = await own(Desktop.start());
  await handOver(desktop.cli.folder, unprivileged);
  const page = await desktop.open();
  await page.click('Run the quick start');
  await page.see('Save PNG', 300_000);
  const { runs } = await desktop.cli.json(['show', 'latest']);
  expect(runs.map((run) => run.status)).toEqual(Array(8).fill('ok'));
  expect(statSync(join(desktop.cli.dataFolder, 'sessions.db')).uid).toBe(unprivileged.uid);

  await desktop.dbdyno('export', 'latest', '--out', 'figure.png');
  expect(readPng(readFileSync(join(desktop.cli.folder, 'figure.png'))).width).toBeGreaterThan(500);
});

// What a Debian package holds and needs besides its programs.

import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal, succeeds } from '../commands';
import { repository } from '../layout';

const COMPLETIONS = {
  bash: '/usr/share/bash-completion/completions/dbdyno',
  zsh: '/usr/share/zsh/vendor-completions/_dbdyno',
  fish: '/usr/share/fish/vendor_completions.d/dbdyno.fish',
};

/** The packages, with their least versions, of the libraries that the programs link to. */
function libraries(stage: string, programs: string[]): string[] {
  if (!succeeds(['dpkg-shlibdeps', '--version'])) {
    throw new Refusal('A Debian package is made on Debian or Ubuntu, with dpkg-dev installed.');
  }
  // It works only in what looks like a source package.
  mkdirSync(join(stage, 'debian'));
  writeFileSync(join(stage, 'debian', 'control'), '');
  const options = { cwd: stage, encoding: 'utf8', stdio: 'pipe' } as const;
  const printed = execFileSync('dpkg-shlibdeps', ['-O', ...programs], options);
  return printed.replace('shlibs:Depends=', '').trim().split(', ');
}

export function debianSettings(stage: string, desktop: string, cli: string, profiles: string) {
  const completions = Object.entries(COMPLETIONS).map(([shell, installed]) => {
    const path = join(stage, `completions.${shell}`);
    writeFileSync(path, execFileSync(cli, ['completions', shell]));
    return [installed, path] as const;
  });
  return {
    section: 'database',
    depends: libraries(stage, [desktop, cli]),
    recommends: ['ca-certificates', 'fonts-noto-cjk'],
    desktopTemplate: join(repository, 'scripts', 'packaging', 'dbdyno.desktop'),
    files: {
      ...Object.fromEntries(completions),
      '/usr/share/dbdyno/profiles': profiles,
      '/usr/share/doc/dbdyno/copyright': join(repository, 'LICENSE'),
    },
  };
}

/** The bundler adds a plug-in for playing media to every package, and has no switch for it. */
export function repackWithoutPlugIn(stage: string, made: string, path: string): void {
  const [tree, plugIns] = [join(stage, 'tree'), 'usr/lib/dbdyno/gstreamer-1.0'];
  execFileSync('dpkg-deb', ['--raw-extract', made, tree]);
  rmSync(join(tree, plugIns), { recursive: true, force: true });
  const sums = join(tree, 'DEBIAN', 'md5sums');
  const lines = readFileSync(sums, 'utf8').split('\n');
  writeFileSync(sums, lines.filter((line) => !line.includes(plugIns)).join('\n'));
  execFileSync('dpkg-deb', ['--root-owner-group', '-Zgzip', '--build', tree, path]);
}

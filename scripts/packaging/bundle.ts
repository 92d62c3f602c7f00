// Has Tauri's bundler wrap programs that are already built.

import { cpSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import { Refusal, announce, ask, nodeTool, run } from '../commands';
import { binaryPath, repository, targetFolder } from '../layout';
import { debianSettings, repackWithoutPlugIn } from './deb';

const FORMATS: Partial<Record<NodeJS.Platform, { bundle: string; extension: string }>> = {
  linux: { bundle: 'deb', extension: '.deb' },
  darwin: { bundle: 'dmg', extension: '.dmg' },
  win32: { bundle: 'nsis', extension: '.exe' },
};

const output = join(targetFolder, 'package');
/** The bundler writes into the program that it wraps, so it is given copies. */
const stage = join(output, 'stage');

function copyIn(path: string, name = basename(path)): string {
  if (!existsSync(path)) throw new Refusal(`${path} has not been built.`);
  const copy = join(stage, 'release', name);
  cpSync(path, copy);
  return copy;
}

/** What is uploaded to machines. On Linux the package's own `dbdyno` serves its architecture. */
function linuxProgramsIn(folder: string, architecture: string): string[] {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  const found = names.filter((name) => /^dbdyno(-agent)?-linux-\w+$/.test(name));
  if (!found.some((name) => name.startsWith('dbdyno-agent'))) {
    throw new Refusal(`There is no dbdyno-agent-linux-ARCH in ${folder}. See docs/agent.md.`);
  }
  const own = process.platform === 'linux' && `dbdyno-linux-${architecture}`;
  return found.filter((name) => name !== own);
}

/** Gives the package's path. */
export function bundle(
  from = dirname(binaryPath('dbdyno', 'release')),
  linuxPrograms = from,
): string {
  const format = FORMATS[process.platform];
  if (!format) throw new Refusal('Packages are made on Linux, macOS and Windows.');
  const triple = ask(['rustc', '--print', 'host-tuple'])?.trim() ?? '';
  rmSync(stage, { recursive: true, force: true });
  mkdirSync(join(stage, 'release'), { recursive: true });

  const suffix = extname(binaryPath('dbdyno'));
  const desktop = copyIn(join(from, `dbdyno-desktop${suffix}`));
  // The bundler finds a second program by this ending, which it drops.
  const cli = copyIn(join(from, `dbdyno${suffix}`), `dbdyno-${triple}${suffix}`);
  const uploads = linuxProgramsIn(linuxPrograms, triple.split('-')[0] ?? '');
  const resources = Object.fromEntries(uploads.map((name) => [join(linuxPrograms, name), name]));
  const common = { externalBin: [join(stage, 'release', 'dbdyno')], resources };
  const profiles = join(repository, 'profiles');
  const settings =
    process.platform === 'linux'
      ? {
          // It names the package, and the folder in /usr/lib where the app looks for the agent.
          productName: 'dbdyno',
          bundle: { ...common, linux: { deb: debianSettings(stage, desktop, cli, profiles) } },
        }
      : {
          bundle: {
            ...common,
            resources: { ...resources, [profiles]: 'profiles' },
            // Ad hoc: Apple silicon runs nothing that is not signed at all.
            macOS: { signingIdentity: '-' },
          },
        };

  announce('Making the package');
  const order = ['bundle', '--bundles', format.bundle, '--config', JSON.stringify(settings)];
  run(nodeTool('@tauri-apps/cli', order, 'tauri'), { CARGO_TARGET_DIR: stage });
  const folder = join(stage, 'release', 'bundle', format.bundle);
  const made = readdirSync(folder).find((name) => name.endsWith(format.extension));
  if (!made) throw new Refusal(`The bundler left no ${format.extension} file in ${folder}.`);
  const path = join(output, made.replace('DB Dyno', 'dbdyno'));
  if (process.platform === 'linux') repackWithoutPlugIn(stage, join(folder, made), path);
  else renameSync(join(folder, made), path);
  rmSync(stage, { recursive: true });
  return path;
}

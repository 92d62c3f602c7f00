// Builds the programs that DB Dyno uploads to Linux machines, and puts them beside it.

import { copyFileSync, statSync, utimesSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Refusal, announce, ask, run, succeeds } from './commands';
import { binaryPath } from './layout';

const release = dirname(binaryPath('dbdyno', 'release'));
const ARCHITECTURES = ['x86_64', 'aarch64'];
const triple = (architecture: string) => `${architecture}-unknown-linux-musl`;

const WITHOUT_THEM = `DB Dyno works without them, except for its own load from other machines and for handing a session over.
docs/agent.md says how to point it to ones that were built elsewhere.`;

/** Under the name by which the app looks for it. */
function ship(built: string, architecture: string): void {
  const shipped = join(release, `${basename(built)}-linux-${architecture}`);
  const { mtime } = statSync(built);
  if (statSync(shipped, { throwIfNoEntry: false })?.mtime.getTime() === mtime.getTime()) return;
  copyFileSync(built, shipped);
  utimesSync(shipped, mtime, mtime);
}

/** The flag is for the last step alone, so the libraries are shared with other builds. */
function buildHere(): void {
  announce('Building the agent, as one static program');
  const agent = ['-p', 'dbdyno-agent', '--bin', 'dbdyno-agent'];
  run(['cargo', 'rustc', '--release', '--locked', ...agent, '--', '-Ctarget-feature=+crt-static']);
  ship(join(release, 'dbdyno-agent'), ask(['uname', '-m'])?.trim() ?? '');
}

/** Never run on a Mac or on Windows. docs/agent.md says what has been. */
function crossBuild(): void {
  if (!succeeds(['cargo-zigbuild', '--version'])) {
    const install = process.platform === 'darwin' ? 'brew' : 'pip';
    throw new Refusal(`That takes cargo-zigbuild: run \`${install} install cargo-zigbuild\`.`);
  }
  const triples = ARCHITECTURES.map(triple);
  const installed = ask(['rustup', 'target', 'list', '--installed']) ?? '';
  const lacking = triples.filter((name) => !installed.includes(name));
  if (lacking.length) run(['rustup', 'target', 'add', ...lacking]);

  const targets = triples.flatMap((name) => ['--target', name]);
  const withOpenSsl = ['-p', 'dbdyno-machines', '--features', 'dbdyno-machines/vendored-openssl'];
  const programs = {
    'dbdyno-agent': ['-p', 'dbdyno-agent'],
    dbdyno: ['-p', 'dbdyno-cli', ...withOpenSsl],
  };
  for (const [program, selection] of Object.entries(programs)) {
    announce(`Building ${program} for Linux on ${ARCHITECTURES.join(' and ')}`);
    run(['cargo', 'zigbuild', '--release', '--locked', ...selection, ...targets]);
    for (const architecture of ARCHITECTURES) {
      ship(join(dirname(release), triple(architecture), 'release', program), architecture);
    }
  }
}

/** A failure is told, and stops nothing. */
export function buildLinuxPrograms(): void {
  try {
    if (process.platform === 'linux') buildHere();
    else crossBuild();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    announce(`Not all programs for Linux machines were built. ${error.message}\n${WITHOUT_THEM}`);
  }
}

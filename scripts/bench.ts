// `npm run bench`: DB Dyno against sysbench. docs/performance.md describes the method.

import { existsSync } from 'node:fs';
import { availableParallelism, cpus, release, totalmem } from 'node:os';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { removeFolder, temporaryFolder } from '../tests/support';
import { loading } from './benchmark/loading';
import { overhead } from './benchmark/overhead';
import { reactions } from './benchmark/reactions';
import { type Finding, type Settings, markdown } from './benchmark/rounds';
import { buildRelease } from './build';
import { Refusal, announce, ask } from './commands';
import { binaryPath } from './layout';
import { provideBuildTools } from './prerequisites';
import { BENCHMARK_PACKAGES, provideServers } from './servers';

const CASES: Record<string, (settings: Settings) => Promise<Finding[]>> = {
  'postgres-point': (settings) => overhead('PostgreSQL', 'oltp_point_select', settings),
  'postgres-mixed': (settings) => overhead('PostgreSQL', 'oltp_read_write', settings),
  'mariadb-point': (settings) => overhead('MariaDB', 'oltp_point_select', settings),
  'mariadb-mixed': (settings) => overhead('MariaDB', 'oltp_read_write', settings),
  loading,
  reactions,
};

const USAGE = `npm run bench -- [CASE...] [--rounds 6] [--seconds 3] [--rows 500000] [--binary PATH]
Cases: ${Object.keys(CASES).join(', ')}`;

function readArguments() {
  const text = (value: string) => ({ type: 'string', default: value }) as const;
  const options = { rounds: text('6'), seconds: text('3'), rows: text('500000'), binary: text('') };
  try {
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    const unknown = positionals.find((name) => !Object.hasOwn(CASES, name));
    if (unknown) throw new Error(`There is no case "${unknown}".`);
    const count = (name: 'rounds' | 'seconds' | 'rows') => {
      if (!/^[1-9]\d*$/.test(values[name])) throw new Error(`--${name} takes a whole number.`);
      return Number(values[name]);
    };
    const binary = values.binary && resolve(process.env.INIT_CWD ?? '', values.binary);
    if (binary && !existsSync(binary)) throw new Error(`${binary} does not exist.`);
    const counts = { rounds: count('rounds'), seconds: count('seconds'), rows: count('rows') };
    return { names: positionals, settings: { binary, ...counts } };
  } catch (error) {
    throw new Refusal(`${(error as Error).message}\n${USAGE}`);
  }
}

function conditions({ rounds, seconds }: Settings): string {
  const firstLine = (...command: string[]) => ask(command)?.split('\n')[0]?.trim();
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Linux ${release()}`;
  const versions = [firstLine('sysbench', '--version'), ...serverVersions()].filter(Boolean);
  return `${machine}; ${versions.join(', ')}; --rounds ${rounds} --seconds ${seconds}.`;
}

function serverVersions(): string[] {
  const format = '--showformat=${db:Status-Status} ${Package} ${source:Upstream-Version}\n';
  const listed = ask(['dpkg-query', '--show', format, 'postgresql-[1-9][0-9]', 'mariadb-server']);
  return [...(listed ?? '').matchAll(/^installed ([a-z]+)\S* (.*)/gm)].map(
    ([, name, version]) => `${name} ${version}`,
  );
}

const { names, settings } = readArguments();
provideServers(BENCHMARK_PACKAGES, 'for the benchmark');
if (!settings.binary) {
  provideBuildTools();
  buildRelease();
  settings.binary = binaryPath('dbdyno', 'release');
}

// Servers die with this process; their folders should too, also after Ctrl-C.
const scratch = (process.env.TMPDIR = temporaryFolder('bench'));
process.on('exit', () => removeFolder(scratch)).on('SIGINT', () => process.exit(130));

const findings: Finding[] = [];
for (const [name, measure] of Object.entries(CASES)) {
  if (names.length > 0 && !names.includes(name)) continue;
  announce(name);
  findings.push(...(await measure(settings)));
}
console.log(`\n${conditions(settings)}\n\n${markdown(findings)}`);
process.exitCode = findings.every((finding) => finding.passed) ? 0 : 1;

// `npm run fuzz [-- --seconds N] [TARGET...]`: fuzzes our own parsers. See docs/fuzzing.md.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { childrenSeconds, processSeconds } from './benchmark/cpu';
import { Refusal, announce, parseArguments, run } from './commands';
import { repository, targetFolder } from './layout';
import { provideBuildTools } from './prerequisites';

/** The sources whose quoted words make each target's dictionary. */
const TARGETS: Record<string, string[]> = {
  profiles: ['workloads/src/custom', 'app/src/planner'],
  logs: ['formats/src/import', 'formats/src/tools'],
  configs: ['formats/src/server_config', 'machines/src/ssh'],
  proc: ['machines/src/sampling', 'machines/src/exporter'],
  agent: ['agent/src'],
  bundles: ['store/src/bundle'],
};

const { values, positionals } = parseArguments('npm run fuzz -- [--seconds N] [TARGET...]', {
  options: { seconds: { type: 'string', default: '600' } },
  allowPositionals: true,
});
const seconds = Number(values.seconds);
const work = join(targetFolder, 'fuzz');

function build(): void {
  announce('Building the fuzzer');
  // With the whole workspace selected, the libraries are those that `npm test` builds.
  const selection = ['--workspace', '--bin', 'dbdyno-fuzz', '--features', 'dbdyno-fuzz/libfuzzer'];
  run(['cargo', 'build', '--locked', ...selection], {
    RUSTC_WORKSPACE_WRAPPER: join(repository, 'tests', 'fuzz', 'instrument.sh'),
  });
}

function dictionary(folders: string[]): string {
  const sources = folders.flatMap((name) => {
    const folder = join(repository, 'src-tauri/crates', name);
    const names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
    return names.filter((it) => it.endsWith('.rs')).map((it) => join(folder, it));
  });
  const wordsIn = (path: string) => readFileSync(path, 'utf8').match(/"[\w/][ !#-[\]-~]{1,30}"/g);
  return [...new Set(sources.flatMap((path) => wordsIn(path) ?? []))].join('\n');
}

/** Until it has had its time, or hangs or runs out of memory. Gives the number of inputs tried. */
async function slice(folder: string, cpuSeconds: number): Promise<number> {
  const options = {
    // In case this script is killed. It would be reached only on a very busy machine.
    max_total_time: Math.ceil(10 * cpuSeconds),
    max_len: 65_536,
    timeout: 60,
    rss_limit_mb: 3072,
    print_final_stats: 1,
    dict: join(folder, 'dictionary'),
    artifact_prefix: join(folder, 'faults/'),
  };
  const flags = Object.entries(options).map(([name, value]) => `-${name}=${value}`);
  const fuzzer = spawn(join(targetFolder, 'debug', 'dbdyno-fuzz'), [...flags, 'corpus'], {
    cwd: folder,
    env: { DBDYNO_FUZZ: folder },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  // libFuzzer's own limit is by the wall clock. On this signal it ends in good order.
  const watch = setInterval(() => {
    if (processSeconds(fuzzer.pid ?? NaN) >= cpuSeconds) fuzzer.kill('SIGUSR1');
  }, 1000);
  const ended = once(fuzzer, 'exit').finally(() => clearInterval(watch));
  const [stderr] = await Promise.all([text(fuzzer.stderr), ended]);
  writeFileSync(join(folder, 'log'), stderr);
  const tried = /number_of_executed_units: (\d+)/.exec(stderr)?.[1];
  if (!tried) throw new Refusal(`The fuzzer broke down:\n${stderr.slice(-2000)}`);
  return Number(tried);
}

/** Gives whether it found nothing. An earlier fault is tried again, from the corpus. */
async function fuzz(target: string): Promise<boolean> {
  const folder = join(work, target);
  const [corpus, faults] = [join(folder, 'corpus'), join(folder, 'faults')];
  const found = () => readdirSync(faults).filter((name) => !name.endsWith('.txt'));
  for (const each of [corpus, faults]) mkdirSync(each, { recursive: true });
  for (const name of found()) copyFileSync(join(faults, name), join(corpus, name));
  for (const name of readdirSync(faults)) rmSync(join(faults, name));
  writeFileSync(join(folder, 'dictionary'), dictionary(TARGETS[target] ?? []));

  const start = childrenSeconds(process.pid);
  let [spent, inputs] = [0, 0];
  while (spent < seconds) {
    inputs += await slice(folder, seconds - spent);
    spent = childrenSeconds(process.pid) - start;
  }
  announce(`${target}: ${inputs} inputs in ${spent.toFixed(0)} CPU s, ${found().length} faults`);
  for (const name of found()) console.error(`    ${join(faults, name)}`);
  return found().length === 0;
}

if (process.platform !== 'linux') throw new Refusal('Fuzzing needs Linux.');
if (!(seconds > 0)) throw new Refusal('--seconds takes a number above zero.');
const unknown = positionals.find((name) => !Object.hasOwn(TARGETS, name));
if (unknown) {
  throw new Refusal(
    `There is no target "${unknown}". Targets: ${Object.keys(TARGETS).join(', ')}.`,
  );
}
provideBuildTools();
build();
for (const target of positionals.length > 0 ? positionals : Object.keys(TARGETS)) {
  if (!(await fuzz(target))) process.exitCode = 1;
}

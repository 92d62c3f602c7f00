// `npm test [-- STEP...]`: sets up what the tests need, then runs every step, even after a failure.

import { buildFrontEnd } from './build';
import { Refusal, announce, nodeTool, run, succeeds } from './commands';
import { provideBuildTools } from './prerequisites';
import { TEST_PACKAGES, provideMysql, provideServers } from './servers';

// Clippy compiles our crates as it lints them. `cargo clippy` would first check every dependency
// that the build then compiles again, which takes minutes.
process.env.RUSTC_WORKSPACE_WRAPPER = 'clippy-driver';

// Every call names the whole workspace with its tests. Another selection would give the
// dependencies other features, and Cargo would build them again.
const cargo = (command: string, ...more: string[]) => [
  'cargo',
  command,
  '--workspace',
  '--locked',
  ...more,
];
const vitest = (...projects: string[]) =>
  nodeTool('vitest', ['run', ...projects.flatMap((project) => ['--project', project])]);

interface Step {
  commands: string[][];
  needsBinaries?: boolean;
}

const STEPS: Record<string, Step> = {
  format: {
    commands: [['cargo', 'fmt', '--all', '--check'], nodeTool('prettier', ['--check', '.'])],
  },
  eslint: {
    commands: [nodeTool('eslint', ['--max-warnings', '0', '--ignore-pattern', '.cache', '.'])],
  },
  types: {
    commands: [
      nodeTool('svelte-check', ['--fail-on-warnings']),
      nodeTool('typescript', ['--project', 'scripts'], 'tsc'),
    ],
  },
  unit: { commands: [vitest('unit', 'repository')] },
  clippy: { commands: [nodeTool('tsx', ['scripts/warnings.ts'])], needsBinaries: true },
  rust: { commands: [cargo('test', '--no-fail-fast')], needsBinaries: true },
  cli: { commands: [vitest('cli')], needsBinaries: true },
  window: { commands: [vitest('window')], needsBinaries: true },
};

function chosenSteps(names: string[]): [string, Step][] {
  const unknown = names.find((name) => !Object.hasOwn(STEPS, name));
  if (unknown) {
    throw new Refusal(`There is no step "${unknown}". Steps: ${Object.keys(STEPS).join(', ')}.`);
  }
  return Object.entries(STEPS).filter(([name]) => names.length === 0 || names.includes(name));
}

function provideLinters(): void {
  if (['fmt', 'clippy'].every((tool) => succeeds(['cargo', tool, '--version']))) return;
  announce('Installing rustfmt and clippy');
  run(['rustup', 'component', 'add', 'rustfmt', 'clippy']);
}

const results: { name: string; passed: boolean; seconds: number }[] = [];

function perform(name: string, commands: string[][]): boolean {
  announce(name);
  const started = Date.now();
  let passed = true;
  for (const command of commands) {
    try {
      run(command);
    } catch (error) {
      console.error((error as Error).message);
      passed = false;
    }
  }
  results.push({ name, passed, seconds: Math.round((Date.now() - started) / 1000) });
  return passed;
}

const steps = chosenSteps(process.argv.slice(2));
provideBuildTools();
provideLinters();
provideServers(TEST_PACKAGES, 'for the tests');
provideMysql();
buildFrontEnd();

let built: boolean | undefined;
for (const [name, step] of steps) {
  // After a failed build, tests would pass or fail on the strength of an old binary.
  if (step.needsBinaries && !(built ??= perform('build', [cargo('build', '--all-targets')]))) break;
  perform(name, step.commands);
}

announce('Summary');
for (const { name, passed, seconds } of results) {
  console.error(`    ${passed ? 'passed' : 'FAILED'}  ${name.padEnd(8)}${seconds} s`);
}
process.exitCode = results.every(({ passed }) => passed) ? 0 : 1;

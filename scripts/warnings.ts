// Fails if the build gave a warning. Cargo repeats those of crates that it need not build again.

import { spawnSync } from 'node:child_process';
import { repository } from './layout';

interface Line {
  reason: string;
  message?: { rendered: string };
}

const { status, stdout } = spawnSync(
  'cargo',
  ['build', '--workspace', '--locked', '--all-targets', '--message-format=json'],
  { cwd: repository, encoding: 'utf8', maxBuffer: 1 << 28, stdio: ['ignore', 'pipe', 'inherit'] },
);
const lines = stdout
  .split('\n')
  .filter(Boolean)
  .map((line) => JSON.parse(line) as Line);
const warnings = lines.filter(({ reason }) => reason === 'compiler-message');
new Set(warnings.map(({ message }) => message?.rendered)).forEach((text) => console.error(text));
process.exitCode = status === 0 && warnings.length === 0 ? 0 : 1;

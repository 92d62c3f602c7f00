// A folder for servers that detach from whoever starts them, and so cannot be tethered.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { removeFolder, temporaryFolder } from './paths';
import { bareEnvironment, handOver, unprivileged } from './processes';

// Its input ends when the test's process does, however that ends. A server works in its data
// folder. SIGQUIT comes first, since a killed PostgreSQL would leave its shared memory behind.
const SWEEP = `cat
for signal in QUIT KILL KILL KILL KILL; do
  pids=$(find /proc/[0-9]*/cwd -maxdepth 0 -lname "$1/*" | cut -d/ -f3)
  [ -n "$pids" ] || break
  kill -$signal $pids; kill -CONT $pids; sleep 0.2
done`;

export interface Yard {
  folder: string;
  /** Ends every process that works below the folder, and removes it. */
  stop(): Promise<void>;
}

export async function openYard(): Promise<Yard> {
  const folder = temporaryFolder('yard');
  await handOver(folder, unprivileged);
  const sweeper = spawn('sh', ['-c', SWEEP, 'sh', folder], {
    env: bareEnvironment,
    stdio: ['pipe', 'ignore', 'ignore'],
    // Out of reach of a Ctrl-C.
    detached: true,
  });
  const ended = once(sweeper, 'exit');
  return {
    folder,
    async stop() {
      sweeper.stdin.end();
      await ended;
      removeFolder(folder);
    },
  };
}

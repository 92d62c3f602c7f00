// A tmpfs of a few megabytes, in a mount namespace of its own so that no mount can be left behind.

import { rmSync, statSync, writeFileSync } from 'node:fs';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { removeFolder, temporaryFolder } from './paths';
import { Daemon } from './processes';

/** Why there can be no small disk here, if there cannot. */
export function smallDiskMissing(): string | undefined {
  const { status } = spawnSync('unshare', ['--mount', 'true']);
  return status === 0 ? undefined : 'mounting a small disk needs root';
}

export interface SmallDisk {
  /** Its mount point, for commands that run `under` it. */
  path: string;
  under: string[];
  /** The same folder, for this process. */
  outside: string;
  fill(): void;
  free(): void;
  stop(): Promise<void>;
}

export async function mountSmallDisk(megabytes: number): Promise<SmallDisk> {
  const folder = temporaryFolder('disk');
  const path = join(folder, 'mount');
  const script = `mkdir mount; mount -t tmpfs -o size=${megabytes}m none mount; : > mount/filler; exec sleep 3600`;
  const command = ['unshare', '--mount', 'sh', '-ec', script];
  const holder = new Daemon(command, join(folder, 'log'), { cwd: folder });
  const outside = () => `/proc/${holder.pid}/root${path}`;
  await holder.start(() => statSync(join(outside(), 'filler')));
  return {
    path,
    under: ['nsenter', '--mount', `--target=${holder.pid}`],
    outside: outside(),
    fill() {
      try {
        writeFileSync(join(outside(), 'filler'), Buffer.alloc(megabytes * 2 ** 20 + 1));
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw error;
      }
    },
    free: () => rmSync(join(outside(), 'filler')),
    stop: () => holder.kill().then(() => removeFolder(folder)),
  };
}

// Version 1 control groups of the lab's own, each a child of the group that the lab is in.

import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Scope, block, endNow } from '../scope';

export type Controller = 'cpu' | 'blkio' | 'memory';

/** This process's group, if children can be made in it. */
export function parentGroup(controller: Controller): string | undefined {
  const own = fs
    .readFileSync('/proc/self/cgroup', 'utf8')
    .split('\n')
    .map((line) => line.split(':'))
    .find(([, names]) => names?.split(',').includes(controller));
  if (!own) return undefined;
  const folder = join('/sys/fs/cgroup', controller, own.slice(2).join(':'));
  try {
    fs.accessSync(folder, fs.constants.W_OK);
    return folder;
  } catch {
    return undefined;
  }
}

/** `major:minor` of the whole disk under the temporary folder. A tmpfs or an overlay has none. */
export function scratchDisk(): string | undefined {
  const { dev } = fs.statSync(tmpdir());
  const device = `/sys/dev/block/${(dev >> 8) & 0xfff}:${(dev & 0xff) | ((dev >> 12) & 0xfff00)}`;
  if (!fs.existsSync(device)) return undefined;
  const whole = fs.existsSync(`${device}/partition`) ? '/..' : '';
  return fs.readFileSync(`${device}${whole}/dev`, 'utf8').trim();
}

let groups = 0;

export class Cgroup {
  private readonly folder: string;

  constructor(scope: Scope, controller: Controller) {
    const parent = parentGroup(controller);
    if (!parent) throw new Error(`No ${controller} cgroup can be made here.`);
    this.folder = join(parent, `dbdyno-lab-${process.pid}-${++groups}`);
    fs.mkdirSync(this.folder);
    scope.defer(() => this.remove());
  }

  /** Runs a command in the group. */
  get under(): string[] {
    return ['sh', '-ec', 'echo $$ > "$0"; exec "$@"', join(this.folder, 'cgroup.procs')];
  }

  /** Holds `file` at `value` until the scope ends. */
  limit(scope: Scope, file: string, value: string | number, lifted: string | number): void {
    scope.defer(() => fs.writeFileSync(join(this.folder, file), String(lifted)));
    fs.writeFileSync(join(this.folder, file), String(value));
  }

  /** The number after `key` in `file`. The kernel lists no disk that has not been used. */
  count(file: string, key: string): number {
    const line = this.lines(file).find((each) => each.startsWith(`${key} `));
    return Number(line?.slice(key.length) ?? 0);
  }

  private lines(file: string): string[] {
    return fs.readFileSync(join(this.folder, file), 'utf8').split('\n').filter(Boolean);
  }

  private remove(): void {
    block(() => {
      const members = this.lines('cgroup.procs');
      for (const pid of members) endNow(Number(pid));
      return members.length === 0;
    });
    fs.rmdirSync(this.folder);
  }
}

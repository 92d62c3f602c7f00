// CPU time, from /proc.

import { readFileSync } from 'node:fs';
import { Refusal, ask } from '../commands';

const TICKS_PER_SECOND = Number(ask(['getconf', 'CLK_TCK']) ?? 100);

/** The first and the last core that this process may use. */
export function separateCores(): { server: number; client: number } {
  const allowed = /^Cpus_allowed_list:(.*)/m.exec(readFileSync('/proc/self/status', 'utf8'))?.[1];
  const cores = (allowed?.match(/\d+/g) ?? []).map(Number);
  const [server, client] = [Math.min(...cores), Math.max(...cores)];
  if (!(server < client)) throw new Refusal('The benchmark needs two cores.');
  return { server, client };
}

/** User and system time of all its threads: fields 14 and 15 in proc_pid_stat(5). */
export function processSeconds(pid: number): number {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  const fromThird = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return (Number(fromThird[11]) + Number(fromThird[12])) / TICKS_PER_SECOND;
}

/** Time in which a core had nothing to run: idle and iowait. */
export function idleSeconds(core: number): number {
  const line = new RegExp(`^cpu${core} (.*)`, 'm').exec(readFileSync('/proc/stat', 'utf8'))?.[1];
  const [, , , idle, iowait] = (line ?? '').split(' ');
  return (Number(idle) + Number(iowait)) / TICKS_PER_SECOND;
}

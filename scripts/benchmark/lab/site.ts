// A durable server on one core, in control groups and a network of its own where the lab may make
// them. Nothing is limited until a plant does it.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as support from '../../../tests/support';
import { ask, succeeds } from '../../commands';
import { separateCores } from '../cpu';
import { type Scope, endNow } from '../scope';
import { Cgroup, type Controller, parentGroup, scratchDisk } from './cgroup';
import type { LabEngine, ServerSettings } from './engines';
import { Network } from './network';
import { type SlowSync, buildSlowSync } from './slow-sync';

export type Need = Controller | 'disk' | 'network' | 'compiler';

/** What this machine lacks, in words that follow "It needs". */
export function lacking(need: Need): string | undefined {
  if (need === 'disk') return scratchDisk() ? undefined : 'TMPDIR on a disk';
  if (need === 'compiler') return succeeds(['cc', '--version']) ? undefined : 'a C compiler';
  if (need === 'network') {
    const probe = [
      'env',
      `PATH=${support.bareEnvironment.PATH}`,
      'unshare',
      '--net',
      'tc',
      'qdisc',
    ];
    return succeeds(probe) ? undefined : 'root, network namespaces and iproute2';
  }
  return parentGroup(need) ? undefined : `root and the ${need} controller of cgroup v1`;
}

export interface Site {
  engine: LabEngine;
  server: support.DatabaseServer;
  pid: number;
  groups: Partial<Record<Controller, Cgroup>>;
  network?: Network;
  sync?: SlowSync;
  standby?: { port: number; sync?: SlowSync };
}

interface Launch {
  folder: string;
  core: number;
  under: string[];
  settings: ServerSettings;
  ready(): Promise<unknown>;
}

/** Installs a server and stops it. `launch` starts its command again, with more settings. */
async function install(scope: Scope, engine: LabEngine) {
  const server = await engine.install();
  scope.defer(() => support.removeFolder(server.folder));
  const command = readFileSync(`/proc/${server.pid}/cmdline`, 'utf8').split('\0').filter(Boolean);
  await server.shutDown();
  const account = support.isRoot && engine.account;
  // A change of user clears the signal that ties it to this process.
  const asUser = account
    ? [
        'setpriv',
        `--reuid=${account.uid}`,
        `--regid=${account.gid}`,
        '--clear-groups',
        '--pdeathsig=KILL',
      ]
    : [];

  async function launch({ folder, core, under, settings, ready }: Launch) {
    const sync = lacking('compiler') ? undefined : await buildSlowSync(folder);
    const flags = engine.flags({ ...engine.durable, ...settings });
    const daemon = new support.Daemon(
      [...under, 'taskset', '-c', String(core), ...asUser, ...command, ...flags],
      join(folder, 'server.log'),
      { cwd: folder, env: sync?.env },
    );
    const started = daemon.start(ready);
    const { pid } = daemon;
    scope.defer(() => endNow(pid, engine.quit));
    await started;
    return { pid, sync };
  }
  return { server, launch };
}

export async function openSite(scope: Scope, engine: LabEngine): Promise<Site> {
  const controllers = (['cpu', 'blkio', 'memory'] as const).filter((each) => !lacking(each));
  const groups = Object.fromEntries(controllers.map((each) => [each, new Cgroup(scope, each)]));
  const network = lacking('network') ? undefined : await Network.open(scope);
  const { server, launch } = await install(scope, engine);
  const running = await launch({
    folder: server.folder,
    core: separateCores().server,
    under: [...Object.values(groups), network].flatMap((each) => each?.under ?? []),
    settings: network ? engine.everyAddress : {},
    ready: () => server.sql(),
  });
  return { engine, server, groups, network, ...running };
}

/** A primary, and a synchronous standby that shares the client's core. */
export async function openPair(scope: Scope, engine: LabEngine): Promise<Site> {
  const cores = separateCores();
  const { server, launch } = await install(scope, engine);
  const folder = support.temporaryFolder(engine.id);
  scope.defer(() => support.removeFolder(folder));
  await support.output(['cp', '-a', join(server.folder, 'data'), folder]);
  const port = await support.freePort();
  const settings = { ...engine.standby(folder, server), port };
  if (engine.account) await support.handOver(folder, engine.account);

  const primary = await launch({
    folder: server.folder,
    core: cores.server,
    under: [],
    settings: engine.primary,
    ready: () => server.sql(),
  });
  const { sync } = await launch({
    folder,
    core: cores.client,
    under: [],
    settings,
    async ready() {
      if ((await server.number(engine.standbyCount)) !== 1) throw new Error('Not yet.');
    },
  });
  return { engine, server, groups: {}, ...primary, standby: { port, sync } };
}

function pin(site: Site, cores: string): void {
  for (const pid of [site.pid, ...support.descendants(site.pid)]) {
    ask(['taskset', '--all-tasks', '--cpu-list', '--pid', cores, String(pid)]);
  }
}

/** Lets the server use every core until the scope ends. */
export function unpin(scope: Scope, site: Site): void {
  const { server, client } = separateCores();
  scope.defer(() => pin(site, String(server)));
  pin(site, `${server}-${client}`);
}

export function onClientCore(): string[] {
  return ['taskset', '-c', String(separateCores().client)];
}

/** Where the CLI runs unless a plant says otherwise. */
export function besideServer(site: Site): string[] {
  return [...(site.network?.under ?? []), ...onClientCore()];
}

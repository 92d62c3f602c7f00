// The bottlenecks, each with the kind that is right for it and the proof that it bit.

import { availableParallelism } from 'node:os';
import { familySeconds, idleSeconds, separateCores } from '../cpu';
import type { Scope } from '../scope';
import { Cgroup, scratchDisk } from './cgroup';
import { LINK } from './network';
import { type Need, type Site, besideServer, onClientCore, unpin } from './site';
import type { Size } from './sizes';
import type { Witness } from './witness';

export interface Load {
  /** Loads that name the same data share a database. */
  data: 'small' | 'large' | 'skewed';
  workload: object;
  /** In place of the size's. */
  clients?: number;
}

/** What a plant changes for the client, and who can tell that it bit. */
export interface Planted {
  witnesses?: Witness[];
  /** Runs the CLI. By default it is on its own core, in the server's network. */
  under?: string[];
  host?: string;
  /** What the disk's owner would know it to be rated for. */
  rated?: object;
}

export interface Plant {
  name: string;
  title: string;
  kind: string;
  needs?: Need[];
  only?: Site['engine']['id'];
  withStandby?: boolean;
  load: Load;
  /** Run without the plant. Its TPS must be far above the planted run's. */
  control?: Load;
  /** The most of the control's TPS that it may keep, in place of the usual share. */
  slowedTo?: number;
  apply(scope: Scope, site: Site, size: Size): Planted | Promise<Planted>;
}

const POINTS: Load = { data: 'small', workload: { kind: 'oltp_point_select' } };
const READS: Load = { data: 'small', workload: { kind: 'oltp_read_only' } };
const WRITES: Load = { data: 'small', workload: { kind: 'oltp_write_only' } };

const PERIOD_MICROSECONDS = 100_000;
const MEGABYTE = 2 ** 20;

function provided<T>(thing: T | undefined): T {
  if (thing === undefined) throw new Error('A plant uses something that its `needs` leave out.');
  return thing;
}

function coreBusy(whose: 'server' | 'client', atMost: number): Witness {
  const core = separateCores()[whose];
  const read = () => performance.now() / 1000 - idleSeconds(core);
  return { what: `${whose}'s core busy`, read, atMost };
}

function quota(scope: Scope, group: Cgroup, cores: number): Witness {
  group.limit(scope, 'cpu.cfs_quota_us', Math.round(cores * PERIOD_MICROSECONDS), -1);
  const read = () => (group.count('cpu.stat', 'nr_throttled') * PERIOD_MICROSECONDS) / 1e6;
  return { what: 'periods throttled', read, atLeast: 0.8 };
}

function throttle(scope: Scope, site: Site, unit: 'bps' | 'iops', limit: number): Witness {
  const [group, disk] = [provided(site.groups.blkio), provided(scratchDisk())];
  group.limit(scope, `blkio.throttle.write_${unit}_device`, `${disk} ${limit}`, `${disk} 0`);
  const file = `blkio.throttle.${unit === 'bps' ? 'io_service_bytes' : 'io_serviced'}`;
  const read = () => group.count(file, `${disk} Write`) / limit;
  return { what: "disk's limit used", read, atLeast: 0.7 };
}

export const PLANTS: Plant[] = [
  {
    name: 'cpu',
    title: 'saturated CPU',
    kind: 'cpu',
    load: READS,
    apply: (_, site) => ({
      witnesses: [
        { what: 'core used by the server', read: () => familySeconds(site.pid), atLeast: 0.85 },
        coreBusy('client', 0.8),
      ],
    }),
  },
  {
    name: 'cpu-unpinned',
    title: 'saturated CPU, shared with the client',
    kind: 'cpu',
    only: 'postgres',
    // Long sums are much work for the server and little for the client.
    load: {
      data: 'small',
      workload: {
        kind: 'oltp_read_only',
        range_size: 2000,
        point_selects: 1,
        simple_ranges: 0,
        order_ranges: 0,
        distinct_ranges: 0,
        sum_ranges: 4,
      },
    },
    apply(scope, site) {
      unpin(scope, site);
      const read = () => familySeconds(site.pid) / availableParallelism();
      return {
        witnesses: [{ what: 'all cores used by the server', read, atLeast: 0.8 }],
        under: site.network?.under ?? [],
      };
    },
  },
  {
    name: 'quota',
    title: 'CPU quota',
    kind: 'cpu_quota',
    needs: ['cpu'],
    load: READS,
    apply: (scope, site, size) => ({
      witnesses: [quota(scope, provided(site.groups.cpu), size.serverCores)],
    }),
  },
  {
    name: 'bandwidth',
    title: 'bandwidth-limited disk',
    kind: 'disk',
    needs: ['blkio', 'disk'],
    load: WRITES,
    control: WRITES,
    apply: (scope, site, { diskMegabytes }) => ({
      witnesses: [throttle(scope, site, 'bps', Math.round(diskMegabytes * 1e6))],
      rated: { disk_mb_per_second: diskMegabytes },
    }),
  },
  {
    name: 'iops',
    title: 'IOPS-limited disk',
    kind: 'disk',
    needs: ['blkio', 'disk'],
    load: WRITES,
    control: WRITES,
    apply: (scope, site, { diskOperations }) => ({
      witnesses: [throttle(scope, site, 'iops', diskOperations)],
      rated: { iops: diskOperations },
    }),
  },
  {
    name: 'commits',
    title: 'slow commits',
    kind: 'log_flush',
    needs: ['compiler'],
    load: WRITES,
    control: WRITES,
    apply(scope, site, size) {
      provided(site.sync).delay(scope, size.flushMs);
      return {};
    },
  },
  {
    name: 'hot-row',
    title: 'hot row',
    kind: 'locks',
    load: {
      data: 'skewed',
      // Nearly every update goes to the first row. Each commit wakes PostgreSQL's waiters, which
      // then queue for the core and not for the lock; so the row is held for many updates.
      workload: {
        kind: 'oltp_write_only',
        distribution: 'pareto',
        pareto_h: 0.001,
        index_updates: 5,
        non_index_updates: 5,
        delete_inserts: 0,
      },
    },
    async apply(_, { server, engine }, { clients }) {
      // It ends with the server.
      const admin = await server.connect();
      const read = async () => Number((await admin.sql(engine.lockWaiters))[0]?.count) / clients;
      return {
        witnesses: [{ what: 'clients waiting for a lock', read, level: true, atLeast: 0.6 }],
      };
    },
  },
  {
    name: 'standby',
    title: 'slow synchronous standby',
    kind: 'replication',
    needs: ['compiler'],
    withStandby: true,
    load: WRITES,
    control: WRITES,
    apply(scope, { standby, engine }, size) {
      provided(standby?.sync).delay(scope, size.flushMs / engine.standbyFlushes);
      return {};
    },
  },
  {
    name: 'link',
    title: 'slow network link',
    kind: 'network',
    needs: ['network'],
    load: READS,
    async apply(scope, site, { linkMegabits }) {
      const network = await provided(site.network).link(scope, linkMegabits);
      const read = () => (8 * network.receivedBytes()) / (linkMegabits * 1e6);
      return {
        witnesses: [{ what: 'link used', read, atLeast: 0.8 }, coreBusy('server', 0.7)],
        under: [...network.under, ...onClientCore()],
        host: LINK.server,
      };
    },
  },
  {
    name: 'generator',
    title: 'starved load generator',
    kind: 'load_generator',
    needs: ['cpu'],
    load: POINTS,
    control: POINTS,
    apply(scope, site, size) {
      const group = new Cgroup(scope, 'cpu');
      return {
        witnesses: [quota(scope, group, size.clientCores)],
        under: [...group.under, ...besideServer(site)],
      };
    },
  },
  {
    name: 'light',
    title: 'lightly loaded server',
    kind: 'underloaded',
    load: { ...POINTS, clients: 1 },
    // One client can keep most of a single core busy.
    apply(scope, site) {
      unpin(scope, site);
      const read = () => familySeconds(site.pid) / availableParallelism();
      return {
        witnesses: [{ what: 'all cores used by the server', read, atMost: 0.4 }],
        under: site.network?.under ?? [],
      };
    },
  },
  {
    name: 'memory',
    title: 'data larger than memory',
    kind: 'memory',
    needs: ['memory', 'blkio', 'disk'],
    load: { data: 'large', workload: { kind: 'oltp_point_select', create_secondary: false } },
    control: POINTS,
    // A fast disk costs little more than the kernel's cache.
    slowedTo: 0.75,
    apply(scope, { groups, engine }, { clients }) {
      const [memory, blkio, disk] = [
        provided(groups.memory),
        provided(groups.blkio),
        scratchDisk(),
      ];
      // Enough not to be killed, and little for the kernel's cache.
      const room = (engine.sharedMegabytes + 16 + 2 * clients) * MEGABYTE;
      memory.limit(scope, 'memory.limit_in_bytes', memory.count('memory.stat', 'rss') + room, -1);
      const read = () => blkio.count('blkio.throttle.io_serviced', `${disk} Read`);
      return { witnesses: [{ what: 'disk reads a second', read, absolute: true, atLeast: 500 }] };
    },
  },
];

import type { VerdictKind } from '$lib/backend/types';

/** What limited a run, for a table or a tooltip. */
export const verdictLabels: Record<VerdictKind, string> = {
  cpu: 'CPU',
  cpu_quota: 'CPU quota',
  disk: 'Disk',
  log_flush: 'Log flush',
  memory: 'Memory',
  network: 'Network',
  locks: 'Locks',
  replication: 'Replication',
  load_generator: 'Load generator',
  underloaded: 'Underloaded',
  unknown: 'Unknown',
};

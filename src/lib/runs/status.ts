import type { RunReport, RunStatus } from '$lib/backend/types';

export const statusLabels: Record<RunStatus, string> = {
  pending: 'Pending',
  running: 'Running',
  ok: 'Finished',
  failed: 'Failed',
  interrupted: 'Interrupted',
  skipped: 'Skipped',
};

/** Whether a figure has something to say about the run: a value, or that it failed. */
export const hasEnded = (run: RunReport): boolean => run.status === 'ok' || run.status === 'failed';

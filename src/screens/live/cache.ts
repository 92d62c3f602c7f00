import type { RunReport } from '$lib/backend/types';

const STATES: Record<string, string> = {
  warm: 'Warm: as loading and earlier runs left it',
  cold: 'Cold: the server was restarted, and the page cache dropped',
  restarted: 'Not cold: the server was restarted, but the page cache was kept',
};

/** Until a run has been set up, its `cache` is only what was asked for. */
export function describeCache({ params, tuning }: RunReport): string | undefined {
  const state = tuning && STATES[String(params.cache)];
  return state ? [`${state}.`, tuning.not_cold].filter(Boolean).join(' ') : undefined;
}

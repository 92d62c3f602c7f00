import type { SessionReport } from '$lib/backend/types';
import { hasEnded } from '$lib/runs/status';
import { preferences, type Screen } from './preferences.svelte';

interface Navigation {
  /** The session in Live. */
  liveSession?: string;
  /** The run that the user chose there. Without one, Live follows the session. */
  liveRun?: string;
  /** The session that is open in Sessions. */
  listedSession?: string;
}

export const navigation: Navigation = $state({});

export function go(screen: Screen): void {
  preferences.screen = screen;
}

export function openLive(session: string, run?: string): void {
  navigation.liveSession = session;
  navigation.liveRun = run;
  go('live');
}

export function openSession(session: string): void {
  navigation.listedSession = session;
  go('sessions');
}

/** Starts with one workload, because different ones rarely share a scale. */
export function openFigure(report: SessionReport, workload?: string): void {
  const ended = report.runs.filter(hasEnded);
  const shown = workload ?? ended.find((run) => run.status === 'ok')?.workload;
  const runs = ended.filter((run) => run.workload === shown).map((run) => run.id);
  const proposals = { measure: undefined, against: undefined, title: '', subtitle: '' };
  Object.assign(preferences.figure, { picks: { [report.session]: runs }, ...proposals });
  go('figures');
}

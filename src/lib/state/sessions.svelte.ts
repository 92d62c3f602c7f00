import { call } from '$lib/backend/call';
import { onListsChanged } from '$lib/backend/streams';
import type { Profile, SessionListing } from '$lib/backend/types';
import { catalog } from './catalog.svelte';
import { navigation, openFigure, openLive } from './navigation.svelte';
import { needs } from './needs.svelte';
import { notices } from './notices.svelte';
import { preferences } from './preferences.svelte';
import { queue } from './queue.svelte';
import { Task } from './task.svelte';

const RETRY_MS = 1500;

export type QuickStart = 'quick_start' | 'postgres_quick_start';

/** The session list. It is watched, because the CLI starts and ends sessions too. */
class Sessions {
  readonly listing = new Task<SessionListing[]>();
  readonly all = $derived(this.listing.value ?? []);
  readonly running = $derived(this.all.find((session) => session.status === 'running'));
  /** A handed-over session leaves this computer free for another. */
  readonly runningHere = $derived(
    this.all.some(({ status, handover }) => status === 'running' && !handover),
  );
  /** Changes whenever a session ends, even one that was never seen running. */
  readonly endings = $derived(
    this.all.flatMap(({ status, ended_at }) => (status === 'running' ? [] : [ended_at])).join(),
  );
  #followed?: string;
  /** The quick start or the study that is to end on its figure. */
  #pictured?: string;

  /** Returns the function that stops watching. */
  watch(): () => void {
    const stopListening = onListsChanged(() => void this.refresh());
    // An entry can be tried and refused again between two of the backend's looks.
    const isInDoubt = () =>
      this.listing.problem || queue.wasUnreadable || (queue.isGoing && !this.runningHere);
    const retry = () => isInDoubt() && !this.listing.busy && this.refresh();
    const timer = setInterval(retry, RETRY_MS);
    return () => {
      stopListening();
      clearInterval(timer);
    };
  }

  async refresh(): Promise<void> {
    const before = this.all;
    await this.listing.run(async () => {
      const [fresh] = await Promise.all([call('sessions', {}), queue.refresh()]);
      // An unchanged list keeps its identity, so that nothing is redrawn during a benchmark.
      return JSON.stringify(fresh) === JSON.stringify(this.all) ? this.all : fresh;
    });
    this.#followNewSession();
    this.#leaveDeletedSession(before);
    await this.#endOnFigure();
  }

  /** With `machine`, the session is handed to it. */
  async start(profile: Profile, machine?: string, endsOnFigure = false): Promise<void> {
    const session = await needs.meet(() =>
      machine ? call('hand_over', { profile, machine }) : call('start', { profile }),
    );
    if (endsOnFigure) this.#pictured = session;
    openLive(session);
    await this.refresh();
  }

  /** With `failed`, the failed runs are run again too. */
  async resume(session: string, failed: boolean): Promise<void> {
    await needs.meet(() => call('resume', { session, failed }));
    await this.refresh();
    openLive(session);
  }

  async quickStart(request: QuickStart): Promise<void> {
    const profile = await call(request, {});
    await catalog.refresh();
    await this.start(profile, undefined, true);
  }

  #followNewSession(): void {
    const session = this.running?.session;
    if (session === this.#followed) return;
    this.#followed = session;
    if (!session) return;
    if (preferences.screen === 'live' && navigation.liveRun) return;
    navigation.liveSession = session;
    navigation.liveRun = undefined;
  }

  /** A conformance check deletes its own. */
  #leaveDeletedSession(before: SessionListing[]): void {
    const isShown = ({ session }: SessionListing) => session === navigation.liveSession;
    if (before.some(isShown) && !this.all.some(isShown)) {
      navigation.liveSession = navigation.liveRun = undefined;
    }
  }

  async #endOnFigure(): Promise<void> {
    const listing = this.all.find(({ session }) => session === this.#pictured);
    if (!listing || listing.status === 'running') return;
    const { session, status, name } = listing;
    this.#pictured = undefined;
    if (status !== 'ok') return;
    if (preferences.screen === 'live' && navigation.liveSession === session) {
      await notices.attempt(async () => openFigure(await call('session', { session })));
    } else {
      notices.tell(`“${name}” has finished. Its results are in Sessions.`);
    }
  }
}

export const sessions = new Sessions();

import { call } from '$lib/backend/call';
import type { Profile, Queue as Snapshot, QueueEntry } from '$lib/backend/types';
import { counted } from '$lib/text/quantities';
import { needs } from './needs.svelte';
import { notices } from './notices.svelte';

/** The profiles that wait for their turn. The app starts them, whatever the page is showing. */
class Queue {
  isOpen = $state(false);
  wasUnreadable = false;
  #known = $state.raw<Snapshot>({ entries: [], is_paused: true, starting: null });
  #asked = 0;
  readonly waiting = $derived(this.#known.entries.filter(({ refusal }) => !refusal));
  readonly refused = $derived(this.#known.entries.filter(({ refusal }) => refusal));
  readonly starting = $derived(this.#known.starting);
  readonly isPaused = $derived(this.#known.is_paused && this.waiting.length > 0);
  /** Another session is about to start by itself. */
  readonly isGoing = $derived(!this.#known.is_paused && this.waiting.length > 0);

  async refresh(): Promise<void> {
    const asked = ++this.#asked;
    // The session list, which is asked with it, says what is wrong with the store.
    const fresh = await call('queue', {}).catch(() => undefined);
    if (asked !== this.#asked) return;
    this.wasUnreadable = !fresh;
    if (!fresh || JSON.stringify(fresh) === JSON.stringify(this.#known)) return;
    const { waiting, isPaused } = this;
    this.#known = fresh;
    if (this.isOpen) return;
    const refused = this.refused.find(({ id }) => waiting.some((entry) => entry.id === id));
    if (refused) this.#tell(`“${refused.profile.name}” could not start.`);
    else if (this.isPaused && !isPaused) {
      this.#tell(`The queue is paused, with ${counted(this.waiting.length, 'session')} waiting.`);
    }
  }

  async add(profile: Profile, machine: string | undefined): Promise<void> {
    await needs.meet(() => call('enqueue', { profile, machine: machine ?? null }));
    await this.refresh();
    const paused = this.isPaused ? ', which is paused' : '';
    this.#tell(`“${profile.name}” is in the queue${paused}.`, 'good');
  }

  move(entry: QueueEntry, places: number): Promise<void> {
    const entries = this.waiting.map(({ id }) => id);
    const from = entries.indexOf(entry.id);
    entries.splice(from + places, 0, ...entries.splice(from, 1));
    return this.#after(call('order_queue', { entries }));
  }

  remove({ id }: QueueEntry): Promise<void> {
    return this.#after(call('dequeue', { entry: id }));
  }

  /** First asks for whatever it was refused for want of. */
  async retry({ id, refusal }: QueueEntry): Promise<void> {
    if (refusal?.need && !(await needs.ask(refusal))) return;
    await this.#after(call('retry_queued', { entry: id }));
  }

  pause(isPaused: boolean): Promise<void> {
    return this.#after(call('pause_queue', { is_paused: isPaused }));
  }

  async #after(change: Promise<unknown>): Promise<void> {
    await change;
    await this.refresh();
  }

  #tell(message: string, tone: 'good' | 'warn' = 'warn'): void {
    notices.offer({ tone, message, verb: 'Show the queue', act: () => (this.isOpen = true) });
  }
}

export const queue = new Queue();

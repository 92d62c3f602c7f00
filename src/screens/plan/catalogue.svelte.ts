// What the live servers say about their knobs. The editor works without any of it.

import { SvelteMap } from 'svelte/reactivity';
import { call } from '$lib/backend/call';
import type { KnobInfo, TuningChoices } from '$lib/backend/types';
import { Task } from '$lib/state/task.svelte';

/** Searches one server or machine, and remembers each knob that it has seen. */
export class KnobCatalogue {
  readonly #seen = new SvelteMap<string, KnobInfo>();
  readonly #request: (query: string) => Promise<KnobInfo[]>;
  #lookUps = Promise.resolve();
  #unreachable = false;

  constructor(request: (query: string) => Promise<KnobInfo[]>) {
    this.#request = request;
  }

  get(name: string): KnobInfo | undefined {
    return this.#seen.get(name.trim().toLowerCase());
  }

  async search(query: string): Promise<KnobInfo[]> {
    const found = await this.#request(query.trim());
    for (const knob of found) this.#seen.set(knob.name.toLowerCase(), knob);
    this.#unreachable = false;
    return found;
  }

  /** One at a time, and none after a failure: a config file can bring a hundred names at once. */
  lookUp(name: string): Promise<void> {
    return (this.#lookUps = this.#lookUps.then(async () => {
      if (this.#unreachable || !name.trim() || this.get(name)) return;
      await this.search(name).catch(() => (this.#unreachable = true));
    }));
  }
}

export class TargetCatalogue {
  readonly choices = new Task<TuningChoices>();
  readonly knobs: KnobCatalogue;
  readonly machine_knobs: KnobCatalogue;
  readonly #target: string;

  constructor(target: string) {
    this.#target = target;
    this.machine_knobs = new KnobCatalogue((query) =>
      call('search_machine_knobs', { target, query }),
    );
    this.knobs = new KnobCatalogue(async (query) => {
      const found = await call('search_knobs', { target, query });
      this.loadChoices();
      return found;
    });
  }

  /** Unless they are known or on their way. */
  loadChoices(): void {
    if (this.choices.value || this.choices.busy) return;
    void this.choices.run(() => call('tuning_choices', { target: this.#target }));
  }
}

/** Contenders on one target share its catalogue. */
export function targetCatalogues(): (target: string) => TargetCatalogue {
  const made: Record<string, TargetCatalogue> = Object.create(null);
  return (target) => (made[target] ??= new TargetCatalogue(target));
}

import { asProblem } from '$lib/backend/call';
import type { PanelLine, Problem } from '$lib/backend/types';
import { read, type Wish } from './pages';

interface Answer {
  asked: string;
  wish: Wish;
  lines: PanelLine[][];
  problem?: Problem;
}

const urgentReads = new Set<Promise<unknown>>();

async function urgentOnesPainted(): Promise<void> {
  while (urgentReads.size) await Promise.all(urgentReads);
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
}

/** Reads from a long run's pages whatever is wished for last, one request at a time. */
export class Excerpt {
  answer = $state.raw<Answer>();
  #isReading = $state(false);
  readonly #wish: () => Wish | undefined;
  /** As text, so that an equal wish is no new one. */
  readonly #asked = $derived.by(() => JSON.stringify(this.#wish() ?? null));

  /** Only while a component is being set up. One that is not urgent lets all that are go first. */
  constructor(wish: () => Wish | undefined, isUrgent: boolean) {
    this.#wish = wish;
    $effect(() => {
      if (!this.isAwaited || this.#isReading) return;
      this.#isReading = true;
      const reading = isUrgent ? this.#read() : urgentOnesPainted().then(() => this.#read());
      if (isUrgent) urgentReads.add(reading);
      void reading.finally(() => {
        urgentReads.delete(reading);
        this.#isReading = false;
      });
    });
  }

  get isAwaited(): boolean {
    return this.#asked !== 'null' && this.#asked !== this.answer?.asked;
  }

  async #read(): Promise<void> {
    if (!this.isAwaited) return;
    const asked = this.#asked;
    const wish = JSON.parse(asked) as Wish;
    this.answer = await read(wish).then(
      (lines) => ({ asked, wish, lines }),
      (error) => ({ asked, wish, lines: [], problem: asProblem(error) }),
    );
  }
}

import { asProblem } from '$lib/backend/call';
import type { PanelLine, Problem } from '$lib/backend/types';
import { read, type Wish } from './pages';
import { afterUrgentWork, urgently } from './urgency';

interface Answer {
  asked: string;
  wish: Wish;
  lines: PanelLine[][];
  problem?: Problem;
}

/** Reads from a long run's pages whatever is wished for last, one request at a time. */
export class Excerpt {
  answer = $state.raw<Answer>();
  #isReading = $state(false);
  readonly #wish: () => Wish | undefined;
  /** As text, so that an equal wish is no new one. */
  readonly #asked = $derived.by(() => JSON.stringify(this.#wish() ?? null));

  /** Only while a component is being set up. One that is not urgent lets all that are go first. */
  constructor(wish: () => Wish | undefined, isUrgent = true) {
    this.#wish = wish;
    $effect(() => {
      if (!this.isAwaited || this.#isReading) return;
      this.#isReading = true;
      const turn = isUrgent ? urgently : afterUrgentWork;
      void turn(() => this.#read())
        .then((answer) => (this.answer = answer))
        .finally(() => (this.#isReading = false));
    });
  }

  get isAwaited(): boolean {
    return this.#asked !== 'null' && this.#asked !== this.answer?.asked;
  }

  async #read(): Promise<Answer | undefined> {
    if (!this.isAwaited) return this.answer;
    const asked = this.#asked;
    const wish = JSON.parse(asked) as Wish;
    return read(wish).then(
      (lines) => ({ asked, wish, lines }),
      (error) => ({ asked, wish, lines: [], problem: asProblem(error) }),
    );
  }
}

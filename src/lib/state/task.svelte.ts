import { asProblem } from '$lib/backend/call';
import type { Problem } from '$lib/backend/types';

/** Work in the backend, as a screen sees it. Only the newest attempt may set the outcome. */
export class Task<Value = unknown> {
  busy = $state(false);
  /** The last success. It outlives a later problem, so that a screen need not go blank. */
  value = $state.raw<Value>();
  problem = $state.raw<Problem>();
  #attempt = 0;

  /** Resolves to whether it succeeded and is still the newest. */
  async run(work: () => Promise<Value>): Promise<boolean> {
    const attempt = ++this.#attempt;
    this.busy = true;
    const outcome = await work().then(
      (value) => ({ value, problem: undefined }),
      (error) => ({ value: this.value, problem: asProblem(error) }),
    );
    if (attempt !== this.#attempt) return false;
    this.value = outcome.value;
    this.problem = outcome.problem;
    this.busy = false;
    return !outcome.problem;
  }

  /** Forgets the outcome, also that of an attempt still under way. */
  reset(): void {
    this.#attempt++;
    this.busy = false;
    this.value = this.problem = undefined;
  }
}

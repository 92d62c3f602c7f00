import { asProblem, call } from '$lib/backend/call';
import type { Leftover, Problem } from '$lib/backend/types';

/** What ended sessions have left changed, and the putting back of it. */
export class Undo {
  left = $state.raw<Leftover[]>([]);
  /** What has been put back since the user last dismissed it. */
  restored = $state.raw<Leftover[]>([]);
  restoring = $state(false);
  problem = $state.raw<Problem>();
  #last = Promise.resolve();

  /** One pass at a time: a session that ends during one gets the next. */
  restore(): Promise<void> {
    return (this.#last = this.#last.then(() => this.#pass()));
  }

  async forget({ id }: Leftover): Promise<void> {
    await call('forget', { leftover: id });
    this.left = this.left.filter((other) => other.id !== id);
  }

  async #pass(): Promise<void> {
    this.problem = undefined;
    try {
      this.left = await call('leftovers', {});
      if (!this.left.length) return;
      this.restoring = true;
      const { restored, left } = await call('restore', {});
      this.restored = [...this.restored, ...restored];
      this.left = left;
    } catch (error) {
      this.problem = asProblem(error);
    } finally {
      this.restoring = false;
    }
  }
}

export const undo = new Undo();

import { asProblem } from '$lib/backend/call';
import type { Need, Problem } from '$lib/backend/types';

interface Question {
  problem: Problem;
  need: Need;
  answer(supplied: boolean): void;
}

/** The words on a button that leads to the prompt. */
export const needVerbs: Record<Need['type'], string> = {
  secret: 'Sign in',
  host_key: 'Review the key',
  approval: 'Review the command',
};

/** The passwords and approvals that requests are waiting for. `NeedDialog` asks for one at a time. */
class Needs {
  waiting = $state.raw<Question[]>([]);
  /** How many have been supplied. What failed before may succeed after each. */
  supplied = $state(0);

  /** Resolves to whether the user supplied what the problem needs. */
  ask(problem: Problem): Promise<boolean> {
    const { need } = problem;
    if (!need) return Promise.resolve(false);
    return new Promise((resolve) => {
      const answer = (supplied: boolean) => {
        this.waiting = this.waiting.filter((question) => question.answer !== answer);
        if (supplied) this.supplied++;
        resolve(supplied);
      };
      this.waiting = [...this.waiting, { problem, need, answer }];
    });
  }

  /** Repeats a request for as long as it fails for want of something that the user supplies. */
  async meet<Value>(request: () => Promise<Value>): Promise<Value> {
    for (;;) {
      try {
        return await request();
      } catch (error) {
        if (!(await this.ask(asProblem(error)))) throw error;
      }
    }
  }
}

export const needs = new Needs();

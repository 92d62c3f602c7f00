import { createContext } from 'svelte';
import type { Problem } from '$lib/backend/types';

const [planProblem, setPlanProblem] = createContext<() => Problem | undefined>();

export { setPlanProblem };

export const pointerStep = (key: string): string =>
  `/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`;

/** The problem's words, if it lies at the JSON pointer or below it. */
export function faultAt(problem: Problem | undefined, pointer: string): string | undefined {
  if (!problem || !`${problem.field}/`.startsWith(`${pointer}/`)) return undefined;
  return [problem.message, problem.advice].filter(Boolean).join(' ');
}

/** Lets an input find out whether the plan's problem is its own. Call it from a component. */
export function planFaults(): (pointer: string) => string | undefined {
  const problem = planProblem();
  return (pointer) => faultAt(problem(), pointer);
}

import { asProblem } from '$lib/backend/call';
import { needs } from '$lib/state/needs.svelte';
import type { TestResult } from '$lib/state/preferences.svelte';

/** Runs a Test, asking for what it needs. A failure is a result too. */
export async function testResult<Found>(
  address: string,
  test: () => Promise<Found>,
): Promise<TestResult<Found>> {
  const outcome = await needs.meet(test).then(
    (found) => ({ found }),
    (error) => ({ problem: asProblem(error) }),
  );
  return { address, at: new Date().toISOString(), ...outcome };
}

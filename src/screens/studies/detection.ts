// Which engine each target has, as far as its Test has told.

import { call } from '$lib/backend/call';
import type { TargetFacts } from '$lib/backend/types';
import { catalog } from '$lib/state/catalog.svelte';
import { preferences } from '$lib/state/preferences.svelte';
import { testResult } from '../targets/testResult';

export function factsOf(name: string): TargetFacts | undefined {
  const [result, target] = [preferences.targetTests[name], catalog.targets[name]];
  return target && (target.built_in || result?.address === target.url) ? result?.found : undefined;
}

export function detectedEngines(): Record<string, string> {
  return Object.fromEntries(
    Object.entries(catalog.targets).flatMap(([name, { built_in }]) => {
      const engine = built_in ? 'sqlite' : factsOf(name)?.engine;
      return engine ? [[name, engine]] : [];
    }),
  );
}

/** Tests a target whose engine is not known yet. If it fails, the checks of Run say why. */
export async function detect(name: string): Promise<void> {
  const target = catalog.targets[name];
  if (!target || target.built_in || target.instance || factsOf(name)) return;
  const test = () => call('test_target', { name, target: null });
  preferences.targetTests[name] = await testResult(target.url, test);
}

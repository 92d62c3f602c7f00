<script lang="ts">
  import { RotateCw } from '@lucide/svelte';
  import type { Plan } from '$lib/backend/types';
  import { groupBy, unsafeSettings } from '$lib/runs/matrix';
  import { knobText } from '$lib/text/knobs';
  import { counted } from '$lib/text/quantities';
  import Scope from '$lib/ui/Scope.svelte';
  import Unsafe from '$lib/ui/Unsafe.svelte';
  import { acrossNodes } from './changes';

  let { plan }: { plan: Plan } = $props();

  const unsafe = (name: string) =>
    unsafeSettings(plan.cells.filter(({ contender }) => contender === name));
</script>

<div class="card shrink-0 divide-y divide-line overflow-hidden">
  {#if plan.changes.length}
    <div class="max-h-96 overflow-auto">
      <table>
        <thead><tr><th>Knob</th><th>From → to</th><th>Where</th><th>How</th></tr></thead>
        {#each groupBy(acrossNodes(plan.changes), ({ contender }) => contender) as [contender, changes] (contender)}
          <tbody>
            <tr class="bg-well/60">
              <th scope="rowgroup" colspan="4" class="py-1 font-medium wrap-anywhere">
                {contender}
                <Unsafe settings={unsafe(contender)} />
              </th>
            </tr>
            {#each changes as { name, from, to, on, how, scope }, index (index)}
              <tr class="align-baseline">
                <th scope="row" class="pr-0">{name}</th>
                <td class="min-w-28 pr-0 wrap-anywhere">
                  <span class="text-faint">{knobText(from)} →</span>
                  <span class="font-medium">{knobText(to)}</span>
                </td>
                <td class="pr-0 text-soft">{on}</td>
                <td class="text-xs text-soft">
                  {how}
                  {#if scope === 'restart'}<Scope {scope} />{/if}
                </td>
              </tr>
            {/each}
          </tbody>
        {/each}
      </table>
    </div>
  {/if}
  {#each plan.targets.filter(({ restarts }) => restarts) as { target, restarts } (target)}
    <p class="flex items-center gap-2 px-2.5 py-2 text-sm">
      <RotateCw size={13} class="shrink-0 text-accent" />
      <span>
        <span class="font-medium">{counted(restarts ?? 0, 'restart')} of {target}.</span>
        <span class="text-soft">Anyone else who uses it loses their connection.</span>
      </span>
    </p>
  {/each}
</div>

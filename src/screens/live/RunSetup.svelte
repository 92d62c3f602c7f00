<script lang="ts">
  import type { RunReport, SessionReport } from '$lib/backend/types';
  import { numberOf } from '$lib/runs/attempts';
  import { settingsGroups } from '$lib/runs/settings';
  import { knobText } from '$lib/text/knobs';
  import Dialog from '$lib/ui/Dialog.svelte';
  import Scope from '$lib/ui/Scope.svelte';
  import Segments from '$lib/ui/Segments.svelte';
  import SettingsTable from '$lib/ui/SettingsTable.svelte';
  import Unsafe from '$lib/ui/Unsafe.svelte';
  import { describeCache } from './cache';

  let { report, run, onclose }: { report: SessionReport; run: RunReport; onclose: () => void } =
    $props();

  const views = [
    ['knobs', 'Knobs'],
    ['settings', 'All settings'],
    ['ddl', 'DDL'],
  ] as const;
  let view = $state<(typeof views)[number][0]>('knobs');
  const knobs = $derived(run.tuning?.knobs ?? []);
  const cache = $derived(describeCache(run));
</script>

{#snippet nothing(text: string)}
  <p class="grid place-content-center rounded-lg border border-dashed border-edge text-soft">
    {text}
  </p>
{/snippet}

<Dialog title="Setup of run {numberOf(run, report)}" broad {onclose}>
  <dl class="facts">
    <dt>Contender</dt>
    <dd>{run.contender} <Unsafe settings={run.unsafe} spelled /></dd>
    {#if cache}<dt>Cache</dt>
      <dd>{cache}</dd>{/if}
    {#if run.params.isolation}<dt>Isolation</dt>
      <dd>{run.params.isolation}</dd>{/if}
    {#if run.tuning?.stopped.length}
      <dt>Stopped for it</dt>
      <dd>{run.tuning.stopped.join(', ')}</dd>
    {/if}
    {#if run.tuning?.drifted.length}
      <dt>Changed</dt>
      <dd class="text-warn">Since this contender's first run: {run.tuning.drifted.join(', ')}</dd>
    {/if}
  </dl>
  <div class="flex"><Segments label="View" choices={views} bind:value={view} /></div>
  <div class="flex h-[min(26rem,52vh)] shrink-0 flex-col *:min-h-0 *:flex-1">
    {#if view === 'knobs' && knobs.length}
      <div class="card overflow-auto">
        <table>
          <thead>
            <tr>
              {#each ['Knob', 'Where', 'Before', 'Asked', 'Read back', 'Scope'] as title (title)}
                <th>{title}</th>
              {/each}
            </tr>
          </thead>
          <tbody>
            {#each knobs as { name, on, before, asked, actual, scope }, index (index)}
              <tr class="align-baseline">
                <th scope="row" class="font-medium">{name}</th>
                <td class="text-soft">{on}</td>
                <td class="wrap-anywhere text-soft">{knobText(before)}</td>
                <td class="wrap-anywhere">{knobText(asked)}</td>
                <td class="font-medium wrap-anywhere">{knobText(actual)}</td>
                <td><Scope {scope} /></td>
              </tr>
            {/each}
          </tbody>
        </table>
      </div>
    {:else if view === 'knobs'}
      {@render nothing('No knob was set for this run.')}
    {:else if view === 'settings' && Object.keys(run.tuning?.settings ?? {}).length}
      <SettingsTable groups={settingsGroups(report, run)} opening="all" class="min-h-0 flex-1" />
    {:else if view === 'settings'}
      {@render nothing('No settings were recorded for this run.')}
    {:else if run.dataset?.ddl.length}
      <pre class="listing bg-well">{run.dataset.ddl.map((sql) => `${sql};`).join('\n\n')}</pre>
    {:else}
      {@render nothing('This run has not reached its dataset.')}
    {/if}
  </div>
</Dialog>

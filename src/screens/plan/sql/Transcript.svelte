<script lang="ts">
  import type { TrialPart, TrialStep } from '$lib/backend/types';
  import { count } from '$lib/text/quantities';
  import ProblemNote from '$lib/ui/ProblemNote.svelte';

  let { parts }: { parts: TrialPart[] } = $props();
</script>

{#snippet result({ columns, first_rows, rows }: TrialStep)}
  <div class="mt-1.5 overflow-x-auto">
    <div
      class="inline-grid gap-x-4 rounded bg-well px-2 py-1 font-mono text-xs whitespace-pre"
      style:grid-template-columns="repeat({columns.length}, auto)"
    >
      {#each columns as column, index (index)}<span class="text-faint">{column}</span>{/each}
      {#each first_rows.flat() as value, index (index)}<span>{value}</span>{/each}
      {#if rows && rows > first_rows.length}
        <span class="col-span-full text-faint">and {count(rows - first_rows.length)} more</span>
      {/if}
    </div>
  </div>
{/snippet}

{#each parts as { title, steps, problem }, index (index)}
  <section class="card shrink-0" aria-label="Trial of {title}">
    <table class="table-fixed">
      <thead>
        <tr>
          <th class="number w-12">Line</th>
          <th class="truncate text-sm font-semibold text-ink">{title}</th>
          <th class="number w-20">Rows</th>
          <th class="number w-24">Time</th>
        </tr>
      </thead>
      <tbody>
        {#each steps as step, place (place)}
          <tr class="align-baseline">
            <td class="number text-faint">{step.line}</td>
            <td>
              <pre
                class="max-h-40 overflow-auto font-mono text-xs wrap-anywhere whitespace-pre-wrap">{step.text}</pre>
              {#if step.values.length}
                <p class="font-mono text-xs wrap-anywhere text-accent">
                  with {step.values.join(', ')}
                </p>
              {/if}
              {#if step.columns.length}{@render result(step)}{/if}
            </td>
            <td class="number">{step.rows === null ? '' : count(step.rows)}</td>
            <td class={['number', step.failed && 'font-medium text-bad']}>
              {#if step.milliseconds !== null}
                {step.milliseconds.toFixed(2)} ms
              {:else if step.failed}
                Failed
              {/if}
            </td>
          </tr>
        {/each}
      </tbody>
    </table>
    {#if problem}<div class="px-2.5 pb-2.5"><ProblemNote {problem} /></div>{/if}
  </section>
{/each}

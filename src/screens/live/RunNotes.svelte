<script lang="ts">
  import { TriangleAlert } from '@lucide/svelte';
  import type { Mark, RunReport, SessionReport, Warning } from '$lib/backend/types';
  import { attemptsAt } from '$lib/runs/attempts';
  import { outcomeOf } from '$lib/runs/status';
  import { openLive } from '$lib/state/navigation.svelte';
  import { clock, count } from '$lib/text/quantities';
  import Fold from '$lib/ui/Fold.svelte';
  import Note from '$lib/ui/Note.svelte';
  import Segments from '$lib/ui/Segments.svelte';

  interface Props {
    report: SessionReport;
    run: RunReport;
    warnings: Warning[];
    marks: Mark[];
  }

  let { report, run, warnings, marks }: Props = $props();

  const attempts = $derived(attemptsAt(run, report));
</script>

{#if attempts.length > 1}
  <div class="flex items-center gap-2.5 overflow-x-auto">
    <Segments
      label="Attempts"
      choices={attempts.map(
        (each) => [each.id, `Attempt ${each.attempt} · ${outcomeOf(each)}`] as const,
      )}
      bind:value={() => run.id, (id) => openLive(report.session, id)}
    />
    <p class="text-sm whitespace-nowrap text-faint">Only the last attempt counts.</p>
  </div>
{/if}
{#if run.reason}
  <Note tone={run.status === 'failed' ? 'bad' : 'info'} message="{outcomeOf(run)}: {run.reason}" />
{/if}
{#if warnings.length}
  <ul
    class="rounded-md border border-warn/25 bg-warn-wash px-2.5 py-1 text-sm"
    aria-label="Warnings"
  >
    {#each warnings as { message, advice }, index (index)}
      <li class="flex gap-2 py-0.5">
        <TriangleAlert size={14} class="mt-0.5 shrink-0 text-warn" />
        <p class="wrap-anywhere">{message} <span class="text-soft">{advice}</span></p>
      </li>
    {/each}
  </ul>
{/if}
{#if marks.length}
  <Fold title="Marked on the panels ({count(marks.length)})" reveal={marks.length <= 2}>
    <ul class="-mt-1.5 pl-4 text-sm">
      {#each marks as mark (mark.id)}
        <li>
          <span class="text-bad tabular-nums">
            {clock(mark.from_seconds)} to {clock(mark.to_seconds)}
          </span>
          <span class="mx-1 font-medium">{mark.label}</span>
          <span class="text-soft">{mark.detail}</span>
        </li>
      {/each}
    </ul>
  </Fold>
{/if}

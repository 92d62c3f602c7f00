<script lang="ts">
  import { TriangleAlert } from '@lucide/svelte';
  import type { RunReport, SessionReport } from '$lib/backend/types';
  import { matrix } from '$lib/runs/matrix';
  import { peakLabel } from '$lib/runs/peak';
  import { headlinesOf, SCORES, scoresOf } from '$lib/runs/scores';
  import { checksOutcome, outcomeOf } from '$lib/runs/status';
  import { openLive } from '$lib/state/navigation.svelte';
  import { ABSENT, count } from '$lib/text/quantities';
  import { verdictLabels } from '$lib/text/verdicts';
  import Disclaimer from '$lib/ui/Disclaimer.svelte';
  import Status from '$lib/ui/Status.svelte';
  import Tag from '$lib/ui/Tag.svelte';
  import Unsafe from '$lib/ui/Unsafe.svelte';

  let { report }: { report: SessionReport } = $props();

  const warnings = (run: RunReport) => run.warnings.map(({ message }) => message).join('\n');
</script>

{#each matrix(report.runs) as block (block.title)}
  {const runs = $derived(block.rows.flatMap((row) => row.columns.flat()))}
  {const scores = $derived(scoresOf(runs))}
  {const chief = $derived(headlinesOf(runs))}
  {const checked = $derived(runs.some(({ checks }) => checks.length))}
  {const judged = $derived(runs.some(({ origin }) => !origin))}
  <section aria-label="Results of {block.title}">
    <h3 class="heading mb-2">
      {block.title}
      <span class="ml-1 text-sm font-normal text-faint">Open a run to see its panels</span>
    </h3>
    <div class="card overflow-x-auto">
      <table>
        <thead>
          <tr>
            <th>Contender</th>
            <th class="number">Clients</th>
            <th class="number">Repeat</th>
            {#each scores as { title } (title)}<th class="number">{title}</th>{/each}
            {#if checked}<th>Checks</th>{/if}
            {#if judged}<th class="2xl:w-44 2xl:pl-8">Limit</th>{:else if !scores.length}<th
                class="w-1/2"
              >
                Outcome
              </th>{/if}
          </tr>
        </thead>
        <tbody>
          {#each runs as run (run.id)}
            <tr
              class={['hover:bg-well', run.status !== 'ok' && 'text-faint']}
              onclick={() => openLive(report.session, run.id)}
            >
              <th scope="row">
                <button class="flex items-center gap-2 rounded text-left wrap-anywhere">
                  <Status status={run.status} iconOnly />
                  {run.contender}
                  <span class="flex shrink-0 gap-1 not-has-[*]:hidden">
                    <Unsafe settings={run.unsafe} />
                    {#if run.tuning && run.params.cache === 'cold'}<Tag text="cold" />{/if}
                    {#if run.search}<Tag text={peakLabel(run.search)} />{/if}
                    {#if run.attempt > 1}<Tag text="attempt {run.attempt}" />{/if}
                  </span>
                  {#if run.warnings.length}
                    <span
                      class="text-warn"
                      role="img"
                      aria-label={warnings(run)}
                      title={warnings(run)}
                    >
                      <TriangleAlert size={13} />
                    </span>
                  {/if}
                </button>
              </th>
              <td class="number">{count(run.clients)}</td>
              <td class="number">{run.repeat}</td>
              {#if run.status === 'ok'}
                {#each scores as score (score.title)}
                  {const short = $derived(score.fallsShort?.(run))}
                  <td
                    class={[
                      'number',
                      chief.includes(score) && 'font-semibold',
                      short && 'text-bad',
                    ]}
                  >
                    {score.applies(run) ? score.text(run) : ABSENT}
                    {#if short && score === SCORES.total}<span class="font-normal">
                        incomplete
                      </span>{/if}
                  </td>
                {/each}
                {#if checked}
                  <td class="whitespace-nowrap">
                    {run.checks.length ? checksOutcome(run) : ABSENT}
                  </td>
                {/if}
                {#if judged}
                  <td class="whitespace-nowrap 2xl:pl-8" title={run.verdict?.summary}>
                    {run.verdict ? verdictLabels[run.verdict.kind] : ABSENT}
                  </td>
                {:else if !scores.length}
                  <td>Intervals only</td>
                {/if}
              {:else}
                <td
                  colspan={Math.max(1, scores.length + Number(checked) + Number(judged))}
                  class="max-w-0 truncate pl-6"
                  title={run.reason}
                >
                  <span class={{ 'font-medium text-bad': run.status === 'failed' }}>
                    {outcomeOf(run)}
                  </span>{run.reason ? `: ${run.reason}` : ''}
                </td>
              {/if}
            </tr>
          {/each}
        </tbody>
      </table>
    </div>
    <Disclaimer cells={runs} class="mt-1.5 px-0.5" />
  </section>
{/each}

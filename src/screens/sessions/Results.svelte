<script lang="ts">
  import { TriangleAlert } from '@lucide/svelte';
  import type { RunReport, SessionReport } from '$lib/backend/types';
  import { matrix } from '$lib/runs/matrix';
  import { outcomeOf } from '$lib/runs/status';
  import { openLive } from '$lib/state/navigation.svelte';
  import { ABSENT, amount, count } from '$lib/text/quantities';
  import { verdictLabels } from '$lib/text/verdicts';
  import Status from '$lib/ui/Status.svelte';
  import Tag from '$lib/ui/Tag.svelte';
  import Unsafe from '$lib/ui/Unsafe.svelte';

  let { report }: { report: SessionReport } = $props();

  const columns: [title: string, text: (run: RunReport) => string][] = [
    ['TPS', (run) => amount(run.tps)],
    ['QPS', (run) => amount(run.qps)],
    ['p50 ms', (run) => amount(run.latency_ms.p50)],
    ['p95 ms', (run) => amount(run.latency_ms.p95)],
    ['p99 ms', (run) => amount(run.latency_ms.p99)],
    ['Errors', (run) => count(run.errors)],
    ['Retries', (run) => count(run.retries)],
  ];
  const warnings = (run: RunReport) => run.warnings.map(({ message }) => message).join('\n');
</script>

{#each matrix(report.runs) as block (block.title)}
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
            {#each columns as [title] (title)}<th class="number">{title}</th>{/each}
            <th>Limit</th>
          </tr>
        </thead>
        <tbody>
          {#each block.rows.flatMap((row) => row.columns.flat()) as run (run.id)}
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
                {#each columns as [title, text] (title)}
                  <td class={['number', title === 'TPS' && 'font-semibold']}>{text(run)}</td>
                {/each}
                <td class="whitespace-nowrap" title={run.verdict?.summary}>
                  {run.verdict ? verdictLabels[run.verdict.kind] : ABSENT}
                </td>
              {:else}
                <td colspan={columns.length + 1} class="max-w-0 truncate pl-6" title={run.reason}>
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
  </section>
{/each}

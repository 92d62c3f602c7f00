<script lang="ts">
  import type { RunReport, Summary } from '$lib/backend/types';
  import { amount, count, percent } from '$lib/text/quantities';

  let { run, summary }: { run: RunReport; summary: Summary } = $props();

  const types = $derived(
    Object.entries(summary.operations).filter(([name]) => !run.scoring.queries.includes(name)),
  );
  const hasLimits = $derived(summary.p90_limits.length > 0);
  const hasRollbacks = $derived(types.some(([, totals]) => totals.rollbacks));
  const titles = $derived([
    ...['Count', 'Share', 'TPS', 'p50 ms', 'p90 ms'],
    ...(hasLimits ? ['p90 limit, ms'] : []),
    'p99 ms',
    ...(hasRollbacks ? ['Expected rollbacks'] : []),
    ...['Retries', 'Errors'],
  ]);
</script>

{#if types.length > 1}
  <section class="card overflow-x-auto pt-2" aria-label="Transactions by type">
    <h2 class="px-3 text-sm font-semibold">
      Transactions by type
      <span class="ml-1 text-xs font-normal text-faint">over the measured window</span>
    </h2>
    <table>
      <thead>
        <tr>
          <th class="pl-3">Type</th>
          {#each titles as title (title)}<th class="number last:pr-3">{title}</th>{/each}
        </tr>
      </thead>
      <tbody>
        {#each types as [name, totals] (name)}
          {const limit = $derived(summary.p90_limits.find(({ operation }) => operation === name))}
          {const missed = $derived(limit?.met === false)}
          <tr>
            <th scope="row" class="pl-3 font-medium wrap-anywhere">{name}</th>
            <td class="number">{count(totals.transactions)}</td>
            <td class="number">{percent(totals.share_percent)}</td>
            <td class="number">{amount(totals.tps)}</td>
            <td class="number">{amount(totals.latency_ms.p50)}</td>
            <td class={['number font-semibold', missed && 'text-bad']}>
              {amount(totals.latency_ms.p90)}
            </td>
            {#if hasLimits}
              <td class={['number', missed ? 'font-medium text-bad' : 'text-soft']}>
                {count(limit?.limit_ms)}{missed ? ' · missed' : limit?.met ? ' · met' : ''}
              </td>
            {/if}
            <td class="number">{amount(totals.latency_ms.p99)}</td>
            {#if hasRollbacks}<td class="number">{count(totals.rollbacks)}</td>{/if}
            <td class="number">{count(totals.retries)}</td>
            <td class="number pr-3">{count(totals.errors)}</td>
          </tr>
        {/each}
      </tbody>
    </table>
  </section>
{/if}

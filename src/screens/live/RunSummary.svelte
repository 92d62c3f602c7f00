<script lang="ts">
  import type { Summary } from '$lib/backend/types';
  import { amount, count } from '$lib/text/quantities';
  import Stat from '$lib/ui/Stat.svelte';

  let { summary }: { summary: Summary } = $props();

  const percentiles = ['p50', 'p95', 'p99'] as const;
</script>

<dl
  class="card grid grid-cols-[1.3fr_1.3fr_repeat(6,1fr)] divide-x divide-line"
  aria-label="Summary"
>
  <Stat label="Transactions" value={amount(summary.tps)} unit="TPS" />
  <Stat label="Queries" value={amount(summary.qps)} unit="QPS" />
  {#each percentiles as key (key)}
    <Stat label="{key} latency" value={amount(summary.latency_ms[key])} unit="ms" />
  {/each}
  <Stat label="Errors" value={count(summary.errors)} />
  <Stat label="Retries" value={count(summary.retries)} />
  <Stat label="Measured" value={count(summary.seconds)} unit="s" />
</dl>

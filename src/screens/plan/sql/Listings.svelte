<script lang="ts">
  import type { Check, SqlListing } from '$lib/backend/types';
  import { counted } from '$lib/text/quantities';
  import { awaitsSqlApproval } from './text';

  let { listings, checks }: { listings: SqlListing[]; checks?: Check[] } = $props();

  const isWaiting = (workload: string) =>
    checks?.some((check) => check.subject === workload && awaitsSqlApproval(check));
</script>

{#each listings as { workload, text } (workload)}
  <section class="flex flex-col gap-2" aria-label="SQL of {workload}">
    <h2 class="heading wrap-anywhere">
      SQL of {workload}
      <span class="ml-1 text-sm font-normal text-faint">
        {counted(text.split('\n').length, 'line')}
      </span>
      {#if isWaiting(workload)}
        <span class="ml-1 text-sm font-normal text-warn">Run will ask you to approve it</span>
      {:else if checks}
        <span class="ml-1 text-sm font-normal text-good">Approved</span>
      {/if}
    </h2>
    <pre class="listing max-h-64 bg-card">{text}</pre>
  </section>
{/each}

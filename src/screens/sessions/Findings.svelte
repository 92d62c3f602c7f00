<script lang="ts">
  import type { Finding, FindingKind } from '$lib/backend/types';

  let { findings }: { findings: Finding[] } = $props();

  const titles: Record<FindingKind, string> = {
    different_answers: 'Different answers',
    dips: 'Dips',
    level_shift: 'Level shift',
    growing_lag: 'Growing lag',
    filling_disk: 'Filling disk',
    knee: 'Knee',
    limit_moves: 'Limit moves',
    correlation: 'Correlation',
  };
</script>

{#if findings.length}
  <section aria-label="Findings">
    <h3 class="heading mb-2">
      Findings <span class="ml-1 text-sm font-normal text-faint">What shows only across runs</span>
    </h3>
    <dl class="card facts p-3">
      {#each findings as { kind, message }, index (index)}
        <dt>{titles[kind]}</dt>
        <dd>{message}</dd>
      {/each}
    </dl>
  </section>
{/if}

<script lang="ts">
  import { CircleCheck, CircleX } from '@lucide/svelte';
  import type { RunReport } from '$lib/backend/types';
  import { checksOutcome } from '$lib/runs/status';

  let { run }: { run: RunReport } = $props();

  const failedFirst = $derived(run.checks.toSorted((a, b) => +a.passed - +b.passed));
</script>

<section class="card px-3 py-2" aria-label="Result checks">
  <h2 class="mb-1.5 text-sm font-semibold">
    Result checks <span class="ml-1 text-xs font-normal text-faint">{checksOutcome(run)}</span>
  </h2>
  <ul class="grid grid-cols-2 gap-x-6 gap-y-1 text-sm">
    {#each failedFirst as { name, passed, detail }, index (index)}
      {const Icon = $derived(passed ? CircleCheck : CircleX)}
      <li class={['flex gap-1.5', !passed && 'col-span-2']}>
        <span role="img" aria-label={passed ? 'Passed' : 'Failed'} class="mt-0.5">
          <Icon size={13} class={passed ? 'text-good' : 'text-bad'} />
        </span>
        <p class="wrap-anywhere">
          <span class={{ 'font-medium text-bad': !passed }}>{name}</span>
          <span class={['ml-1', passed && 'text-faint']}>{detail}</span>
        </p>
      </li>
    {/each}
  </ul>
</section>

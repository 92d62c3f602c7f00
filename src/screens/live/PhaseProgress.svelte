<script lang="ts">
  import { LoaderCircle } from '@lucide/svelte';
  import type { Activity } from '$lib/backend/types';
  import { duration } from '$lib/text/quantities';
  import { describePhase } from './phase';

  let { activity }: { activity: Activity | undefined } = $props();

  const phase = $derived(activity && describePhase(activity));
  const left = $derived(activity?.phase_seconds_left);
</script>

<section class="card flex h-14.5 flex-col justify-center gap-2 px-3.5" aria-label="Preparation">
  <p class="flex items-center gap-2 tabular-nums">
    {#if !phase?.detail}<LoaderCircle size={14} class="text-accent motion-safe:animate-spin" />{/if}
    <span class="font-semibold">{phase?.title ?? 'Preparing'}</span>
    <span class="flex-1 text-soft">{phase?.detail}</span>
    {#if left != null}<span class="text-soft">{duration(left)} left</span>{/if}
  </p>
  {#if phase?.detail}<div class="h-1.5 rounded-full bg-well">
      <div class="h-full rounded-full bg-accent" style:width="{phase?.percent ?? 0}%"></div>
    </div>{/if}
</section>

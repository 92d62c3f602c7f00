<script lang="ts">
  import type { Activity } from '$lib/backend/types';
  import { duration } from '$lib/text/quantities';
  import { describePhase } from './phase';

  let { activity }: { activity: Activity | undefined } = $props();

  const phase = $derived(activity && describePhase(activity));
  const left = $derived(activity?.phase_seconds_left);
</script>

<section class="card flex h-14.5 flex-col justify-center gap-2 px-3.5" aria-label="Preparation">
  <p class="flex gap-2 tabular-nums">
    <span class="font-semibold">{phase?.title ?? 'Preparing'}</span>
    <span class="flex-1 text-soft">{phase?.detail}</span>
    {#if left != null}<span class="text-soft">{duration(left)} left</span>{/if}
  </p>
  <div class="h-1.5 rounded-full bg-well">
    <div class="h-full rounded-full bg-accent" style:width="{phase?.percent ?? 0}%"></div>
  </div>
</section>

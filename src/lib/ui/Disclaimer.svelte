<script lang="ts">
  import { Info } from '@lucide/svelte';
  import type { Cell } from '$lib/backend/types';
  import { noticesOf } from '$lib/runs/shape';

  let { cells, class: extra }: { cells: Cell[]; class?: string } = $props();
</script>

{#each noticesOf(cells) as notice (notice)}
  <p class={['flex shrink-0 gap-1.5 text-xs text-soft', extra]} role="note">
    <Info size={12} class="mt-0.5 shrink-0" />
    {notice}
  </p>
{/each}

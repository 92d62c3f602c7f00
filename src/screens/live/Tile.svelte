<script lang="ts">
  import { Table2 } from '@lucide/svelte';
  import type { Snippet } from 'svelte';

  interface Props {
    title: string;
    unit: string;
    aside?: string;
    class?: string;
    ontable?: () => void;
    children: Snippet;
  }

  let { title, unit, aside, class: extra, ontable, children }: Props = $props();
</script>

<figure class={['card relative flex min-w-0 flex-col', extra]} aria-label={title}>
  <figcaption class="flex h-7 shrink-0 items-center gap-1.5 pt-1 pr-1.5 pl-3 text-sm">
    <span class="truncate font-semibold">{title}</span>
    <span class="flex-1 text-xs whitespace-nowrap text-faint">{unit}</span>
    <span class="text-xs text-soft tabular-nums">{aside}</span>
    {#if ontable}
      <button
        class="rounded p-1 text-faint hover:bg-well hover:text-ink"
        aria-label="Show as a table"
        title="Show as a table"
        onclick={ontable}
      >
        <Table2 size={13} />
      </button>
    {/if}
  </figcaption>
  {@render children()}
</figure>

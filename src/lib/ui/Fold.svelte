<script lang="ts">
  import { ChevronRight } from '@lucide/svelte';
  import type { Snippet } from 'svelte';

  interface Props {
    title: string;
    /** How many things inside are set. */
    set?: number;
    /** Opens the fold when it turns true. Only the user closes it. */
    reveal?: boolean;
    children: Snippet;
  }

  let { title, set = 0, reveal = false, children }: Props = $props();
  let open = $state(false);

  $effect(() => {
    if (reveal) open = true;
  });
</script>

<div>
  <button
    type="button"
    class="flex items-center gap-1 rounded text-sm font-medium text-soft hover:text-ink"
    aria-expanded={open}
    onclick={() => (open = !open)}
  >
    <ChevronRight size={13} class={open ? 'rotate-90' : ''} />
    {title}
    {#if set}<span class="ml-1 font-normal text-accent">{set} set</span>{/if}
  </button>
  {#if open}<div class="mt-2.5 flex flex-col gap-3">{@render children()}</div>{/if}
</div>

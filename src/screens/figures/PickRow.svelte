<script lang="ts">
  import { ChevronRight } from '@lucide/svelte';
  import type { Snippet } from 'svelte';
  import Unsafe from '$lib/ui/Unsafe.svelte';

  interface Props {
    label: string;
    unsafe?: string[];
    detail?: string;
    /** How many of the runs under this row are picked, and how many there are. */
    picked: number;
    total: number;
    onpick: (picked: boolean) => void;
    strong?: boolean;
    open?: boolean;
    children?: Snippet;
  }

  let {
    label,
    unsafe = [],
    detail,
    picked,
    total,
    onpick,
    strong,
    open = $bindable(false),
    children,
  }: Props = $props();
</script>

<li>
  <div class="flex items-start rounded-md hover:bg-well">
    {#if children}
      <button
        class="rounded px-1 py-1.5 text-faint"
        aria-label="Runs of {label}"
        aria-expanded={open}
        onclick={() => (open = !open)}
      >
        <ChevronRight size={13} class={open ? 'rotate-90' : ''} />
      </button>
    {/if}
    <label class={['flex min-w-0 flex-1 gap-2 py-1 pr-2', !children && 'pl-5.25']}>
      <input
        type="checkbox"
        class="mt-0.5"
        checked={picked > 0 && picked >= total}
        indeterminate={picked > 0 && picked < total}
        disabled={!total}
        onchange={() => onpick(picked < total)}
      />
      <span class={['flex min-w-0 flex-1', strong ? 'flex-col' : 'justify-between gap-2 text-sm']}>
        <span class={['wrap-anywhere', strong && 'font-medium']}>
          {label}
          <Unsafe settings={unsafe} />
        </span>
        <span class="text-xs whitespace-nowrap text-faint tabular-nums">{detail}</span>
      </span>
    </label>
  </div>
  {#if open && children}<ul class="pl-3">{@render children()}</ul>{/if}
</li>

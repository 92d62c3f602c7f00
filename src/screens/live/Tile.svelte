<script lang="ts">
  import { ImageDown, Table2, type LucideIcon } from '@lucide/svelte';
  import type { Snippet } from 'svelte';

  interface Props {
    title: string;
    unit: string;
    /** The node or the machine. */
    owner?: string;
    aside?: string;
    class?: string;
    ontable?: () => void;
    onsave?: () => void;
    children: Snippet;
  }

  let { title, unit, owner, aside, class: extra, ontable, onsave, children }: Props = $props();
</script>

{#snippet tool(Icon: LucideIcon, label: string, onclick: () => void)}
  <button
    class="-ml-1 rounded p-1 text-faint hover:bg-well hover:text-ink"
    aria-label={label}
    title={label}
    {onclick}
  >
    <Icon size={13} />
  </button>
{/snippet}

<figure class={['card relative flex min-w-0 flex-col', extra]} aria-label={title}>
  <figcaption class="flex h-7 shrink-0 items-center gap-1.5 pt-1 pr-1.5 pl-3 text-sm">
    {#if owner}
      <span
        class="max-w-1/3 shrink-0 truncate rounded bg-well px-1.5 text-xs text-soft"
        title={owner}
      >
        {owner}
      </span>
    {/if}
    <span class="truncate font-semibold" {title}>{title}</span>
    <!-- Where room is short, the aside wraps out of sight before the title is cut. -->
    <span
      class="mr-0.5 flex h-4 min-w-min flex-1 flex-wrap justify-between gap-x-1.5 overflow-hidden text-xs whitespace-nowrap"
    >
      <span class="h-4 text-faint">{unit}</span>
      <span class="text-soft tabular-nums">{aside}</span>
    </span>
    {#if onsave}{@render tool(ImageDown, 'Save as a PNG', onsave)}{/if}
    {#if ontable}{@render tool(Table2, 'Show as a table', ontable)}{/if}
  </figcaption>
  {@render children()}
</figure>

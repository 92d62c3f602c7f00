<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { ClassValue } from 'svelte/elements';

  interface Props {
    label: string;
    /** A word or two at the label's right. */
    aside?: string;
    hint?: string;
    fault?: string;
    class?: ClassValue | null;
    /** Gets the attributes that tie the control to its label and its note. */
    children: Snippet<[{ id: string; 'aria-invalid': boolean; 'aria-describedby': string }]>;
  }

  let { label, aside, hint, fault, class: extra, children }: Props = $props();
  const id = $props.id();
</script>

<div class={['flex min-w-0 flex-col gap-1', extra]}>
  <div class="flex items-baseline justify-between gap-2">
    <label for={id} class="truncate text-sm font-medium text-soft">{label}</label>
    {#if aside}<span class="text-xs whitespace-nowrap text-accent">{aside}</span>{/if}
  </div>
  {@render children({ id, 'aria-invalid': !!fault, 'aria-describedby': `${id}-note` })}
  {#if fault || hint}
    <p id="{id}-note" class={['text-xs wrap-anywhere', fault ? 'text-bad' : 'text-faint']}>
      {fault ?? hint}
    </p>
  {/if}
</div>

<script lang="ts">
  import type { LucideIcon } from '@lucide/svelte';
  import type { Snippet } from 'svelte';

  interface Props {
    icon: LucideIcon;
    title: string;
    /** What to do next. */
    advice: string;
    children?: Snippet;
  }

  let { icon: Icon, title, advice, children }: Props = $props();
</script>

<div class="m-auto flex max-w-md flex-col items-center gap-1 px-6 py-10 text-center">
  <span class="mb-2 rounded-xl border border-line bg-card p-2.5 text-faint">
    <Icon size={22} strokeWidth={1.5} />
  </span>
  <h2 class="text-[15px] font-semibold">{title}</h2>
  <p class="text-soft">{advice}</p>
  {#if children}<div class="mt-3 flex gap-2">{@render children()}</div>{/if}
</div>

<script lang="ts">
  import type { Snippet } from 'svelte';

  let { title, about, children }: { title: string; about?: string; children?: Snippet } = $props();
</script>

<header class="flex h-13 shrink-0 items-center gap-2 border-b border-line bg-card px-5">
  <h1 class="text-[15px] font-semibold">{title}</h1>
  <p class="ml-1 min-w-0 flex-1 truncate text-faint">{about}</p>
  {@render children?.()}
</header>

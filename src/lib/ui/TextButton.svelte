<script lang="ts">
  import type { LucideIcon } from '@lucide/svelte';
  import type { Snippet } from 'svelte';

  interface Props {
    icon: LucideIcon;
    onclick: () => void;
    children: Snippet;
  }

  let { icon: Icon, onclick, children }: Props = $props();
</script>

<button
  type="button"
  class="flex items-center gap-1 self-start rounded text-sm font-medium whitespace-nowrap text-soft hover:text-ink"
  {onclick}
>
  <Icon size={13} />
  {@render children()}
</button>

<script lang="ts">
  import { CircleAlert, CircleCheck, Info, TriangleAlert } from '@lucide/svelte';
  import type { Snippet } from 'svelte';

  interface Props {
    tone: 'good' | 'info' | 'warn' | 'bad';
    message: string;
    advice?: string | null;
    children?: Snippet;
  }

  let { tone, message, advice, children }: Props = $props();

  const tones = {
    good: { icon: CircleCheck, box: 'border-good/25 bg-good-wash', ink: 'text-good' },
    info: { icon: Info, box: 'border-line bg-well', ink: 'text-soft' },
    warn: { icon: TriangleAlert, box: 'border-warn/25 bg-warn-wash', ink: 'text-warn' },
    bad: { icon: CircleAlert, box: 'border-bad/25 bg-bad-wash', ink: 'text-bad' },
  };
  const look = $derived(tones[tone]);
</script>

<div
  class={[
    'flex gap-2 rounded-md border px-2.5 py-1.5 text-sm',
    children ? 'items-center' : 'items-start',
    look.box,
  ]}
  role={tone === 'bad' ? 'alert' : 'status'}
>
  <look.icon size={14} class="my-0.5 shrink-0 {look.ink}" />
  <p class="min-w-0 flex-1 wrap-anywhere">
    {message}
    {#if advice}<span class="text-soft">{advice}</span>{/if}
  </p>
  {@render children?.()}
</div>

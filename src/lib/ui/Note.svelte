<script lang="ts">
  import { CircleAlert, CircleCheck, Info, TriangleAlert } from '@lucide/svelte';
  import type { Snippet } from 'svelte';

  interface Props {
    tone: 'good' | 'info' | 'warn' | 'bad';
    /** Lines after the first are a server's own, and are shown as a log. */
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
  const [sentence, ...log] = $derived(message.trimEnd().split('\n'));
</script>

<div
  class={[
    'flex gap-2 rounded-md border px-2.5 py-1.5 text-sm',
    children && !log.length ? 'items-center' : 'items-start',
    look.box,
  ]}
  role={tone === 'bad' ? 'alert' : 'status'}
>
  <look.icon size={14} class="my-0.5 shrink-0 {look.ink}" />
  <div class="min-w-0 flex-1 wrap-anywhere">
    <p>
      {sentence}
      {#if advice}<span class="text-soft">{advice}</span>{/if}
    </p>
    {#if log.length}<pre class="listing my-1 max-h-40 bg-card/70">{log.join('\n')}</pre>{/if}
  </div>
  {@render children?.()}
</div>

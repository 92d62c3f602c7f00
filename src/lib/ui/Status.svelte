<script lang="ts">
  import {
    CircleCheck,
    CircleDashed,
    CircleDot,
    CircleMinus,
    CirclePause,
    CircleX,
  } from '@lucide/svelte';
  import type { RunStatus } from '$lib/backend/types';
  import { statusLabels } from '$lib/runs/status';

  let { status, iconOnly = false }: { status: RunStatus; iconOnly?: boolean } = $props();

  const looks = {
    pending: { icon: CircleDashed, ink: 'text-faint' },
    running: { icon: CircleDot, ink: 'text-accent' },
    ok: { icon: CircleCheck, ink: 'text-good' },
    failed: { icon: CircleX, ink: 'text-bad' },
    interrupted: { icon: CirclePause, ink: 'text-warn' },
    skipped: { icon: CircleMinus, ink: 'text-faint' },
  };
  const look = $derived(looks[status]);
</script>

<span
  class={[
    'relative inline-flex shrink-0 items-center gap-1 align-middle text-sm font-medium',
    look.ink,
  ]}
  title={statusLabels[status]}
>
  <look.icon size={14} />
  <span class={{ 'sr-only': iconOnly }}>{statusLabels[status]}</span>
</span>

<script lang="ts">
  import type { KnobScope } from '$lib/backend/types';

  let { scope }: { scope: KnobScope } = $props();

  const meanings: Record<KnobScope, string> = {
    connection: "Set on each client's connection. The server is not changed.",
    server: 'Set for the whole server while it runs.',
    restart: 'Takes a restart of the server.',
    machine: 'Set on the machine. Needs root or sudo without a password.',
  };
</script>

<span
  class={[
    'shrink-0 rounded px-1.25 text-xs whitespace-nowrap',
    scope === 'restart' ? 'bg-accent/12 font-medium text-accent' : 'bg-ink/6 text-soft',
  ]}
  title={meanings[scope]}
>
  {scope}
</span>

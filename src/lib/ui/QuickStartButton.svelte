<script lang="ts">
  import { Play } from '@lucide/svelte';
  import { notices } from '$lib/state/notices.svelte';
  import { sessions } from '$lib/state/sessions.svelte';
  import Button from './Button.svelte';

  let { look = 'plain' }: { look?: 'plain' | 'primary' } = $props();
  let busy = $state(false);

  async function start() {
    busy = true;
    await notices.attempt(() => sessions.quickStart());
    busy = false;
  }
</script>

<Button {look} icon={Play} {busy} disabled={!!sessions.running} onclick={start}>
  Run the quick start
</Button>

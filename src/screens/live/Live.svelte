<script lang="ts">
  import { Activity } from '@lucide/svelte';
  import { go, navigation, openLive } from '$lib/state/navigation.svelte';
  import { sessions } from '$lib/state/sessions.svelte';
  import Button from '$lib/ui/Button.svelte';
  import Empty from '$lib/ui/Empty.svelte';
  import Header from '$lib/ui/Header.svelte';
  import QuickStartButton from '$lib/ui/QuickStartButton.svelte';
  import Cockpit from './Cockpit.svelte';

  const latest = $derived(sessions.all[0]);
</script>

{#if navigation.liveSession}
  {#key navigation.liveSession}<Cockpit session={navigation.liveSession} />{/key}
{:else}
  <Header title="Live" about="Each second of a run, as it happens" />
  <Empty
    icon={Activity}
    title="Nothing is running"
    advice="Run a plan to watch it here. A session started from the command line appears by itself."
  >
    <Button look="primary" onclick={() => go('plan')}>Go to Plan</Button>
    {#if latest}
      <Button onclick={() => openLive(latest.session)}>Open the last session</Button>
    {:else}
      <QuickStartButton />
    {/if}
  </Empty>
{/if}

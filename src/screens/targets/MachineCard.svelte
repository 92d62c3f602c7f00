<script lang="ts">
  import { Monitor, Pencil, Server, Trash } from '@lucide/svelte';
  import { call } from '$lib/backend/call';
  import type { Machine } from '$lib/backend/types';
  import { catalog } from '$lib/state/catalog.svelte';
  import { preferences } from '$lib/state/preferences.svelte';
  import Button from '$lib/ui/Button.svelte';
  import Confirm from '$lib/ui/Confirm.svelte';
  import HardwareFacts from '$lib/ui/HardwareFacts.svelte';
  import Card from './Card.svelte';

  interface Props {
    name: string;
    /** Absent for this machine. */
    machine?: Machine;
    justSaved?: boolean;
    onedit?: () => void;
  }

  let { name, machine, justSaved = false, onedit }: Props = $props();
  let removing = $state(false);

  async function remove() {
    await call('remove_machine', { name });
    delete preferences.machineTests[name];
    await catalog.refresh();
  }
</script>

<Card
  icon={machine ? Server : Monitor}
  {name}
  address={machine ? `ssh ${machine.ssh}` : 'This machine, where the clients run'}
  eager={justSaved || !machine}
  test={() => call('test_machine', { name, machine: null })}
  bind:result={preferences.machineTests[name]}
  promise="its hardware"
>
  {#snippet facts(hardware)}<HardwareFacts {hardware} />{/snippet}
  {#snippet actions()}
    {#if machine}
      <Button look="quiet" icon={Pencil} label="Edit" onclick={onedit} />
      <Button look="quiet" icon={Trash} label="Remove" onclick={() => (removing = true)} />
    {/if}
  {/snippet}
</Card>

{#if removing}
  <Confirm
    title="Remove {name}?"
    verb="Remove machine"
    action={remove}
    onclose={() => (removing = false)}
  >
    Nothing changes on the machine, and its sessions are kept.
  </Confirm>
{/if}

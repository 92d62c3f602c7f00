<script lang="ts">
  import { Database, Eraser, Pencil, Trash } from '@lucide/svelte';
  import { call } from '$lib/backend/call';
  import type { TargetView } from '$lib/backend/types';
  import { catalog } from '$lib/state/catalog.svelte';
  import { needs } from '$lib/state/needs.svelte';
  import { notices } from '$lib/state/notices.svelte';
  import { preferences } from '$lib/state/preferences.svelte';
  import { amount, counted } from '$lib/text/quantities';
  import Button from '$lib/ui/Button.svelte';
  import Confirm from '$lib/ui/Confirm.svelte';
  import Card from './Card.svelte';

  interface Props {
    name: string;
    target: TargetView;
    justSaved: boolean;
    onedit: () => void;
  }

  let { name, target, justSaved, onedit }: Props = $props();
  let asking = $state<'clean' | 'remove'>();
  const onclose = () => (asking = undefined);

  async function clean() {
    const dropped = await needs.meet(() => call('clean_target', { name }));
    notices.tell(
      dropped.length
        ? `Dropped ${counted(dropped.length, 'table')} from ${name}.`
        : `${name} holds no table that DB Dyno created.`,
    );
  }

  async function remove() {
    await call('remove_target', { name });
    delete preferences.targetTests[name];
    await catalog.refresh();
  }
</script>

<Card
  icon={Database}
  {name}
  address={target.built_in ? 'Built in: a SQLite file in the data folder' : target.url}
  eager={justSaved || target.built_in}
  test={() => call('test_target', { name, target: null })}
  bind:result={preferences.targetTests[name]}
  promise="its engine and version"
>
  {#snippet facts(found)}
    <dl class="facts">
      <dt>Engine</dt>
      <dd class="font-medium" title={found.banner}>{found.engine_name} {found.version}</dd>
      <dt>Round trip</dt>
      <dd>
        {amount(found.round_trip_ms)} ms
        {#if found.encrypted !== null}· {found.encrypted ? 'encrypted' : 'not encrypted'}{/if}
      </dd>
      <dt>Runs on</dt>
      <dd>{target.machines.join(', ') || 'No machine, so its CPU and disks are not sampled'}</dd>
    </dl>
  {/snippet}
  {#snippet actions()}
    <Button look="quiet" icon={Eraser} label="Clean datasets" onclick={() => (asking = 'clean')} />
    {#if !target.built_in}
      <Button look="quiet" icon={Pencil} label="Edit" onclick={onedit} />
      <Button look="quiet" icon={Trash} label="Remove" onclick={() => (asking = 'remove')} />
    {/if}
  {/snippet}
</Card>

{#if asking === 'clean'}
  <Confirm title="Clean the datasets of {name}?" verb="Drop datasets" action={clean} {onclose}>
    This drops the tables that DB Dyno created there, and no others. The next run loads them again.
  </Confirm>
{:else if asking === 'remove'}
  <Confirm title="Remove {name}?" verb="Remove target" action={remove} {onclose}>
    Its sessions are kept. So are its datasets on the server: clean them first if you want them
    gone.
  </Confirm>
{/if}

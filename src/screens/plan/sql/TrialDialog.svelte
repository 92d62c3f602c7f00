<script lang="ts">
  import { FlaskConical } from '@lucide/svelte';
  import { onMount } from 'svelte';
  import { call } from '$lib/backend/call';
  import type { Trial, WorkloadEntry } from '$lib/backend/types';
  import { catalog } from '$lib/state/catalog.svelte';
  import { needs } from '$lib/state/needs.svelte';
  import { preferences } from '$lib/state/preferences.svelte';
  import { Task } from '$lib/state/task.svelte';
  import Button from '$lib/ui/Button.svelte';
  import Dialog from '$lib/ui/Dialog.svelte';
  import Field from '$lib/ui/Field.svelte';
  import Note from '$lib/ui/Note.svelte';
  import ProblemNote from '$lib/ui/ProblemNote.svelte';
  import Select from '$lib/ui/Select.svelte';
  import { workloadLabel } from '../draft';
  import Transcript from './Transcript.svelte';

  let { entry, onclose }: { entry: WorkloadEntry; onclose: () => void } = $props();

  const targets = $derived(Object.keys(catalog.targets));
  const listing = new Task<string>();
  const trial = new Task<Trial>();
  let target = $state(
    preferences.draft.contenders[0]?.target ?? Object.keys(catalog.targets)[0] ?? '',
  );

  const failures = $derived(trial.value?.parts.filter(({ problem }) => problem) ?? []);

  onMount(() => void listing.run(() => call('list_sql', { workload: $state.snapshot(entry) })));

  async function attempt(command: string) {
    await call('approve', { approval: { knob: 'sql', command } });
    return needs.meet(() => call('try_sql', { workload: $state.snapshot(entry), target }));
  }

  function submit() {
    const shown = listing.value;
    if (!shown || trial.busy) return;
    trial.reset();
    trial.run(() => attempt(shown));
  }
</script>

<Dialog title="Try {workloadLabel(entry)} once" broad {onclose} onsubmit={submit}>
  <div class="flex items-end gap-4">
    <Field label="Target" class="w-56 shrink-0">
      {#snippet children(control)}
        <Select
          choices={targets.map((name) => [name, name] as const)}
          bind:value={target}
          {...control}
        />
      {/snippet}
    </Field>
    <p class="text-sm text-soft">
      Runs the set-up, each transaction once, and the clean-up, with no contender's knobs. What the
      SQL changes stays changed.
    </p>
  </div>
  {#if trial.value}
    {#each trial.value.notes as message (message)}<Note tone="info" {message} />{/each}
    <Transcript parts={trial.value.parts} />
  {:else if listing.value}
    <pre class="listing shrink-0 bg-well" aria-label="SQL to approve">{listing.value}</pre>
  {/if}
  {#snippet outcome()}
    <ProblemNote problem={listing.problem ?? trial.problem} />
    {#if failures.length}
      <Note
        tone="bad"
        message="Failed on {trial.value?.target}: {failures.map(({ title }) => title).join(', ')}."
      />
    {:else if trial.value}
      <Note tone="good" message="Every statement succeeded on {trial.value.target}." />
    {/if}
  {/snippet}
  {#snippet actions()}
    <Button data-focus onclick={onclose}>{trial.value ? 'Done' : 'Cancel'}</Button>
    <Button
      type="submit"
      look="primary"
      icon={FlaskConical}
      busy={trial.busy}
      disabled={!listing.value}
    >
      {trial.value ? 'Try again' : 'Approve and try'}
    </Button>
  {/snippet}
</Dialog>

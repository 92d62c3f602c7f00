<script lang="ts">
  import { onMount } from 'svelte';
  import { call } from '$lib/backend/call';
  import type { Preset, Scalar, TuningChoices } from '$lib/backend/types';
  import { needs } from '$lib/state/needs.svelte';
  import { Task } from '$lib/state/task.svelte';
  import { counted } from '$lib/text/quantities';
  import Button from '$lib/ui/Button.svelte';
  import Dialog from '$lib/ui/Dialog.svelte';
  import ProblemNote from '$lib/ui/ProblemNote.svelte';
  import Segments from '$lib/ui/Segments.svelte';

  interface Props {
    target: string;
    onadd: (knobs: Record<string, Scalar>) => void;
    onclose: () => void;
  }

  let { target, onadd, onclose }: Props = $props();

  const choices = new Task<TuningChoices>();
  const presets = $derived(choices.value?.presets ?? []);
  let chosen = $derived(presets[0]?.name ?? '');
  const preset = $derived(presets.find(({ name }) => name === chosen));

  const add = ({ knobs }: Preset) =>
    onadd(Object.fromEntries(knobs.map(({ name, value }) => [name, value])));

  onMount(() => void choices.run(() => needs.meet(() => call('tuning_choices', { target }))));
</script>

<Dialog title="Presets for {target}" wide {onclose} onsubmit={() => preset && add(preset)}>
  <ProblemNote problem={choices.problem} />
  {#if preset}
    <Segments
      label="Preset"
      choices={presets.map(({ name }) => [name, name] as const)}
      bind:value={chosen}
    />
    <!-- All in one cell, so that the dialog keeps its height from one preset to the next. -->
    <div class="grid">
      {#each presets as each (each.name)}
        <div class={['col-start-1 row-start-1', each !== preset && 'invisible']}>
          <p class="mb-3 text-soft">{each.summary}</p>
          <dl class="card divide-y divide-line text-sm">
            {#each each.knobs as { name, value, why } (name)}
              <div class="px-3 py-2">
                <dt class="font-medium">{name} <span class="text-faint">=</span> {value}</dt>
                <dd class="text-soft">{why}</dd>
              </div>
            {/each}
          </dl>
        </div>
      {/each}
    </div>
  {:else if !choices.problem}
    <p class="text-soft">{choices.value ? 'This engine has no presets.' : 'Asking the server…'}</p>
  {/if}
  {#snippet actions()}
    <Button data-focus onclick={onclose}>Cancel</Button>
    <Button type="submit" look="primary" disabled={!preset}>
      Set {preset ? counted(preset.knobs.length, 'knob') : 'the knobs'}
    </Button>
  {/snippet}
</Dialog>

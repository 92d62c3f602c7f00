<script lang="ts">
  import { Plus, X } from '@lucide/svelte';
  import { tick, untrack } from 'svelte';
  import type { Contender } from '$lib/backend/types';
  import Button from '$lib/ui/Button.svelte';
  import Select from '$lib/ui/Select.svelte';
  import { assign } from './draft';
  import { planFaults, pointerStep } from './fault';
  import { formatSetting, parseSetting } from './setting';

  interface Props {
    contender: Contender;
    pointer: string;
    key: 'knobs' | 'options';
    noun: string;
    /** The names to choose from. Without them, any name can be typed. */
    names?: string[];
    /** A name and a value to show in an empty row. */
    example?: [string, string];
  }

  let { contender, pointer, key, noun, names, example }: Props = $props();

  const fault = planFaults();
  const rows = $state(
    untrack(() => Object.entries(contender[key] ?? {})).map(([name, setting]) => ({
      name,
      text: formatSetting(setting),
    })),
  );
  let list = $state<HTMLElement>();

  // A half-filled row goes into the draft too, to be refused there rather than silently ignored.
  function store() {
    const filled = rows.filter(({ name, text }) => name.trim() || text.trim());
    const entries = filled.map(({ name, text }) => [name.trim(), parseSetting(text) ?? []]);
    assign(contender, key, entries.length ? Object.fromEntries(entries) : undefined);
  }

  function faultOf(index: number, name: string) {
    const repeated = name && rows.slice(index + 1).some((row) => row.name.trim() === name);
    if (repeated) return `${name} is set again below, so this value is not used.`;
    return fault(`${pointer}/${key}${pointerStep(name)}`);
  }

  async function add() {
    rows.push({ name: '', text: '' });
    await tick();
    [...(list?.querySelectorAll<HTMLElement>('input, select') ?? [])].at(-2)?.focus();
  }

  function remove(index: number) {
    rows.splice(index, 1);
    store();
  }
</script>

<div class="flex flex-col gap-1.5" bind:this={list}>
  {#each rows as row, index (row)}
    {const message = $derived(faultOf(index, row.name.trim()))}
    <div class="grid grid-cols-[1fr_auto_1fr_auto] items-center gap-x-2">
      {#if names}
        <Select
          aria-label="Name of the {noun}"
          choices={[...new Set([...names, row.name])].map(
            (name) => [name, name || 'Choose…'] as const,
          )}
          bind:value={() => row.name, (name) => ((row.name = name), store())}
        />
      {:else}
        <input
          class="input"
          aria-label="Name of the {noun}"
          spellcheck="false"
          placeholder={example?.[0]}
          bind:value={() => row.name, (name) => ((row.name = name), store())}
        />
      {/if}
      <span class="text-faint">=</span>
      <input
        class="input"
        aria-label="Value of the {noun}"
        aria-invalid={!!message}
        title="A list is a sweep. Put double quotes around a value that holds a comma."
        spellcheck="false"
        placeholder={example?.[1]}
        bind:value={() => row.text, (text) => ((row.text = text), store())}
      />
      <Button look="quiet" icon={X} label="Remove the {noun}" onclick={() => remove(index)} />
      {#if message}<p class="col-span-4 mt-1 text-xs text-bad">{message}</p>{/if}
    </div>
  {/each}
  <button
    type="button"
    class="flex items-center gap-1 self-start rounded text-sm font-medium text-soft hover:text-ink"
    onclick={add}
  >
    <Plus size={13} /> Add {noun}
  </button>
</div>

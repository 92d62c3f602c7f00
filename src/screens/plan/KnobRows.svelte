<script lang="ts">
  import { tick, untrack } from 'svelte';
  import type { Contender, Scalar } from '$lib/backend/types';
  import type { TargetCatalogue } from './catalogue.svelte';
  import { assign } from './draft';
  import { planFaults, pointerStep } from './fault';
  import { knobRow, splitRole, type KnobRow } from './knob';
  import KnobField from './KnobField.svelte';
  import { overruled, settingsOf } from './rows';

  interface Props {
    contender: Contender;
    pointer: string;
    kind: 'knobs' | 'machine_knobs';
    catalogue: TargetCatalogue;
  }

  let { contender, pointer, kind, catalogue }: Props = $props();

  const fault = planFaults();
  const noun = $derived(kind === 'knobs' ? 'knob' : 'machine knob');
  const rows = $state(
    untrack(() => Object.entries(contender[kind] ?? {})).map((entry) => knobRow(...entry)),
  );
  const roles = $derived([
    ...new Set([
      ...(catalogue.choices.value?.roles ?? []),
      ...rows.map(({ key }) => splitRole(key).role).filter(Boolean),
    ]),
  ]);
  let list = $state<HTMLElement>();

  // A name that is still being searched for is no fault yet.
  function store() {
    const settings = settingsOf(rows.filter(({ focused, text }) => text || !focused));
    if (JSON.stringify(settings) !== JSON.stringify(contender[kind]))
      assign(contender, kind, settings);
  }

  export async function add() {
    rows.push({ key: '', text: '' });
    await tick();
    [...(list?.querySelectorAll<HTMLElement>('[role=combobox]') ?? [])].at(-1)?.focus();
  }

  /** Replaces the rows of the same names, and keeps the others. */
  export function merge(knobs: Record<string, Scalar>) {
    const kept = rows.filter(({ key, text }) => (key || text) && !Object.hasOwn(knobs, key.trim()));
    rows.splice(
      0,
      rows.length,
      ...kept,
      ...Object.entries(knobs).map((entry) => knobRow(...entry)),
    );
    store();
  }

  function edit(row: KnobRow, changes: Partial<KnobRow>) {
    Object.assign(row, changes);
    store();
  }

  function remove(index: number) {
    rows.splice(index, 1);
    store();
  }
</script>

{#if rows.length}
  <div class="flex flex-col gap-2" bind:this={list}>
    <h3 class="-mb-1 text-sm font-medium text-soft first-letter:uppercase">{noun}s</h3>
    {#each rows as row, index (row)}
      <KnobField
        {row}
        {noun}
        {roles}
        catalogue={catalogue[kind]}
        fault={overruled(rows, row) ?? fault(`${pointer}/${kind}${pointerStep(row.key.trim())}`)}
        onedit={(changes) => edit(row, changes)}
        onremove={() => remove(index)}
      />
    {/each}
  </div>
{/if}

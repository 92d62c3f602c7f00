<script lang="ts">
  import { Plus, X } from '@lucide/svelte';
  import { tick, untrack } from 'svelte';
  import type { OwnTransaction, Parameter, ParameterKind, Spread } from '$lib/backend/types';
  import Button from '$lib/ui/Button.svelte';
  import Select from '$lib/ui/Select.svelte';
  import TextButton from '$lib/ui/TextButton.svelte';
  import { assign } from '../draft';
  import { planFaults, pointerStep } from '../fault';
  import { overruled } from '../rows';
  import ParameterInput from './ParameterInput.svelte';

  let { transaction, pointer }: { transaction: OwnTransaction; pointer: string } = $props();

  const STARTS: Record<ParameterKind, Omit<Parameter, 'type'>> = {
    integer: { min: 1, max: 1000 },
    decimal: { min: 0, max: 100 },
    text: { min: 10, max: 20 },
    choice: { values: [] },
    date: { min: '2020-01-01', max: '2029-12-31' },
    uuid: {},
    sequence: { min: 1 },
  };
  const kinds = (Object.keys(STARTS) as ParameterKind[]).map((kind) => [kind, kind] as const);
  const spreads = (['uniform', 'gaussian', 'exponential', 'zipfian'] as const).map(
    (spread) => [spread, spread] as const,
  );

  const fault = planFaults();
  const rows = $state(
    untrack(() => Object.entries(transaction.parameters ?? {})).map(([key, parameter]) => ({
      key,
      parameter,
    })),
  );
  let list = $state<HTMLElement>();

  function store() {
    const entries = rows.map(({ key, parameter }) => [key.trim(), parameter]);
    assign(transaction, 'parameters', rows.length ? Object.fromEntries(entries) : undefined);
  }

  function edit(row: (typeof rows)[number], changes: Partial<(typeof rows)[number]>) {
    Object.assign(row, changes);
    store();
  }

  function spread(parameter: Parameter, distribution: Spread) {
    assign(parameter, 'distribution', distribution === 'uniform' ? undefined : distribution);
    assign(parameter, 'skew', undefined);
  }

  async function add() {
    rows.push({ key: '', parameter: { type: 'integer', ...STARTS.integer } });
    await tick();
    [...(list?.querySelectorAll<HTMLElement>('[data-name]') ?? [])].at(-1)?.focus();
  }

  function remove(index: number) {
    rows.splice(index, 1);
    store();
  }
</script>

{#snippet word(text: string)}<span class="text-sm whitespace-nowrap text-faint">
    {text}
  </span>{/snippet}

<div class="flex flex-col gap-1.5" bind:this={list}>
  {#each rows as row, index (row)}
    {const { parameter } = $derived(row)}
    {const own = $derived(`${pointer}/parameters${pointerStep(row.key.trim())}`)}
    {const message = $derived(overruled(rows, row) ?? fault(own))}
    {const at = (key: 'min' | 'max' | 'skew' | 'digits' | 'values') => ({
      parameter,
      key,
      invalid: !!fault(`${own}/${key}`),
    })}
    <div class="flex items-center gap-1.5" role="group" aria-label="Parameter {row.key}">
      <span class="-mr-1 font-mono text-faint">:</span>
      <input
        class="input w-20 flex-none font-mono text-sm"
        aria-label="Name of the parameter"
        placeholder="name"
        spellcheck="false"
        data-name
        bind:value={() => row.key, (key) => edit(row, { key })}
      />
      <Select
        class="w-25 flex-none"
        aria-label="Type of the parameter"
        choices={kinds}
        bind:value={
          () => parameter.type,
          (type: ParameterKind) => edit(row, { parameter: { type, ...STARTS[type] } })
        }
      />
      {#key parameter}
        {#if parameter.type === 'choice'}
          <ParameterInput label="Values" placeholder="red, green, blue" {...at('values')} />
        {:else if parameter.type === 'uuid'}
          <span class="flex-1">{@render word('Random, of version 4')}</span>
        {:else if parameter.type === 'sequence'}
          {@render word('from')}
          <ParameterInput label="Least" placeholder="1" {...at('min')} />
          {@render word('up, never the same twice in a run')}
        {:else}
          <ParameterInput label="Least" {...at('min')} />
          {@render word('to')}
          <ParameterInput label="Greatest" {...at('max')} />
        {/if}
        {#if parameter.type === 'text'}
          {@render word('characters')}
        {:else if parameter.type === 'decimal'}
          <ParameterInput label="Digits after the point" placeholder="2" narrow {...at('digits')} />
          {@render word('places')}
        {:else if parameter.type === 'integer'}
          <Select
            class="w-28 flex-none"
            aria-label="Distribution"
            choices={spreads}
            bind:value={
              () => parameter.distribution ?? 'uniform', (to: Spread) => spread(parameter, to)
            }
          />
          {#key parameter.distribution}
            {#if parameter.distribution && parameter.distribution !== 'uniform'}
              <ParameterInput label="Skew" placeholder="skew" narrow {...at('skew')} />
            {/if}
          {/key}
        {/if}
      {/key}
      <Button look="quiet" icon={X} label="Remove the parameter" onclick={() => remove(index)} />
    </div>
    {#if message}<p class="text-xs wrap-anywhere text-bad">{message}</p>{/if}
  {/each}
  <TextButton icon={Plus} onclick={add}>Add parameter</TextButton>
</div>

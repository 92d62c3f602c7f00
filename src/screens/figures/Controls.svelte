<script lang="ts">
  import type { FigureData, Measure } from '$lib/backend/types';
  import { preferences } from '$lib/state/preferences.svelte';
  import Field from '$lib/ui/Field.svelte';
  import Select from '$lib/ui/Select.svelte';
  import TextField from '$lib/ui/TextField.svelte';

  let { proposal }: { proposal: FigureData | undefined } = $props();

  const measures: Record<Measure, string> = {
    tps: 'Transactions/s',
    qps: 'Queries/s',
    latency_mean: 'Mean latency',
    latency_p50: 'Latency p50',
    latency_p95: 'Latency p95',
    latency_p99: 'Latency p99',
    tpmc: 'tpmC',
    efficiency: 'Efficiency',
    query_times: 'Time of each query',
    query_total: 'Total time',
    query_geomean: 'Geometric mean',
    qph_per_core: 'QPH per core',
    queries_per_hour: 'Analytical queries/h',
    frontier: 'Frontier',
  };
  const backgrounds = [
    ['light', 'White'],
    ['dark', 'Dark'],
  ] as const;
  const texts = [
    ['title', 'Title'],
    ['subtitle', 'Subtitle'],
  ] as const;
  const choices = preferences.figure;
  const offered = $derived(proposal?.measures ?? [choices.measure ?? 'tps']);
</script>

<div class="grid grid-cols-[3fr_2fr] gap-2.5 p-3">
  <Field label="Measure">
    {#snippet children(control)}
      <Select
        choices={offered.map((measure) => [measure, measures[measure]] as const)}
        disabled={!proposal}
        bind:value={
          () => proposal?.measure ?? choices.measure ?? 'tps', (it) => (choices.measure = it)
        }
        {...control}
      />
    {/snippet}
  </Field>
  <Field label="Background">
    {#snippet children(control)}
      <Select choices={backgrounds} bind:value={choices.background} {...control} />
    {/snippet}
  </Field>
  {#if proposal && proposal.axes.length > 1}
    <Field label="Against" class="col-span-2">
      {#snippet children(control)}
        <Select
          choices={proposal.axes}
          bind:value={() => proposal.against ?? '', (it) => (choices.against = it)}
          {...control}
        />
      {/snippet}
    </Field>
  {/if}
  <!-- The proposal is there to be edited. Left as it is, it goes on following the picked runs. -->
  {#each texts as [key, label] (key)}
    <TextField
      class="col-span-2"
      {label}
      placeholder={proposal?.[key]}
      bind:value={choices[key]}
      onfocus={() => (choices[key] ||= proposal?.[key] ?? '')}
      onblur={() => choices[key] === proposal?.[key] && (choices[key] = '')}
    />
  {/each}
</div>

<script lang="ts">
  import type { FigureData, FigureFilter } from '$lib/backend/types';
  import { preferences } from '$lib/state/preferences.svelte';
  import Choices from '$lib/ui/Choices.svelte';
  import Fold from '$lib/ui/Fold.svelte';
  import Choice from './Choice.svelte';
  import DivisorFields from './DivisorFields.svelte';
  import { CHARTS, GROUPS, MEASURES, NORMALISATIONS } from './names';
  import { setEntry } from './spec';

  let { figure }: { figure: FigureData } = $props();

  const spec = $derived(preferences.figure.spec);
  const choices = $derived(figure.choices);
  // The figure on show may still be that of the choice before.
  const chart = $derived(choices.charts.find((it) => it === spec.chart) ?? figure.chart);
  const named = <Key extends string>(keys: Key[], names: Record<Key, string>) =>
    keys.map((key) => [key, names[key]] as const);
  const plain = (values: string[]) => values.map((value) => [value, value] as const);
  const filters = $derived(
    choices.filters.filter(
      ({ param }) => param !== choices.against || spec.only?.[param] !== undefined,
    ),
  );

  /** Several values, which only a profile or a proposal gives, are one more choice. */
  const kept = ({ param, held }: FigureFilter) =>
    [spec.only?.[param] ?? held ?? []].flat().join(', ');
  const valuesOf = (filter: FigureFilter) =>
    plain([...new Set([...filter.values.map(String), kept(filter)])].filter(Boolean));

  function showPanel(id: string, isShown: boolean) {
    const others = choices.shown_panels.filter((other) => other !== id);
    spec.panels = isShown ? [...others, id] : others;
  }
</script>

<Choice
  label="Chart"
  choices={named(choices.charts, CHARTS)}
  value={figure.chart}
  onchoose={(it) => Object.assign(spec, { chart: it, log_x: undefined, log_y: undefined })}
/>
<Choice
  label="Measure"
  choices={named(choices.measures, MEASURES)}
  value={choices.measure}
  onchoose={(measure) => Object.assign(spec, { measure, chart })}
/>
<Choice
  label={figure.chart === 'peaks' ? 'Best over' : 'Against'}
  choices={choices.axes}
  value={choices.against}
  onchoose={(against) => Object.assign(spec, { against, chart })}
/>
<Choice
  label="Type of transaction"
  none="All"
  choices={plain(choices.operations)}
  value={choices.operation}
  onchoose={(it) => (spec.operation = it)}
/>
<Choice
  label="Group"
  choices={named(choices.groups, GROUPS)}
  value={choices.group}
  onchoose={(it) => (spec.group = it)}
/>
<Choice
  label="Normalise"
  none="No"
  choices={named(choices.normalisations, NORMALISATIONS)}
  value={spec.normalise && choices.normalisations.includes(spec.normalise) ? spec.normalise : null}
  onchoose={(it) => (spec.normalise = it)}
/>
<Choice
  label="Baseline"
  choices={plain(choices.baselines)}
  value={choices.baseline}
  onchoose={(it) => (spec.baseline = it)}
/>
{#if choices.divisors.length}
  <DivisorFields divisors={choices.divisors} isCost={choices.normalise === 'per_cost'} />
{/if}

{#if filters.length}
  <h2 class="heading border-t border-line pt-3">Keep only</h2>
  {#each filters as filter (filter.param)}
    <Choice
      label={filter.label}
      none={filter.held === null ? 'All' : undefined}
      choices={valuesOf(filter)}
      value={kept(filter)}
      onchoose={(it) =>
        setEntry(
          spec,
          'only',
          filter.param,
          filter.values.find((own) => String(own) === it),
        )}
    />
  {/each}
{/if}

{#if choices.hideable.length}
  <Fold title={figure.chart === 'time' ? 'Lines of the panels' : 'Rows'} set={spec.hidden?.length}>
    <Choices
      label="Shown"
      choices={choices.hideable}
      bind:chosen={
        () => choices.hideable.filter((name) => !spec.hidden?.includes(name)),
        (shown) => (spec.hidden = choices.hideable.filter((name) => !shown.includes(name)))
      }
    />
  </Fold>
{/if}

{#if choices.panels.length}
  <h2 class="heading border-t border-line pt-3">Panels</h2>
  <div class="flex flex-col gap-1" role="group" aria-label="Panels">
    {#each choices.panels as [id, title] (id)}
      {const isShown = $derived(choices.shown_panels.includes(id))}
      <label class="flex items-center gap-1.5 wrap-anywhere">
        <input
          type="checkbox"
          checked={isShown}
          disabled={isShown && choices.shown_panels.length === 1}
          onchange={() => showPanel(id, !isShown)}
        />
        {title}
      </label>
    {/each}
  </div>
{/if}

<script lang="ts">
  import type { FigureData } from '$lib/backend/types';
  import { ABSENT, amount } from '$lib/text/quantities';

  let { figure }: { figure: FigureData } = $props();

  const isFrontier = $derived(figure.shape === 'frontier');
  const titles = $derived(
    isFrontier
      ? ['Clients', 'Transactional', 'Analytical', 'On the front']
      : [figure.x_label.replace(' (log scale)', ''), 'Value', '95% interval', 'Each run', 'Failed'],
  );
</script>

<table>
  <caption class="px-2.5 py-2 text-left font-medium">
    {#if isFrontier}{figure.x_label}<br />{/if}{figure.y_label}
  </caption>
  <thead>
    <tr>
      <th>Line</th>
      {#each titles as title, index (index)}<th class="number">{title}</th>{/each}
    </tr>
  </thead>
  <tbody>
    {#each figure.lines as line, index (index)}
      {#each line.dots as dot, run (run)}
        <tr>
          <th scope="row" class="wrap-anywhere">{line.label}</th>
          <td class="number">{dot.mix}</td>
          <td class="number font-medium">{amount(dot.x)}</td>
          <td class="number font-medium">{amount(dot.y)}</td>
          <td class="number">{line.points.some(({ mix }) => mix === dot.mix) ? 'yes' : 'no'}</td>
        </tr>
      {/each}
      {#each isFrontier ? [] : line.points as point (point.x)}
        <tr>
          <th scope="row" class="wrap-anywhere">{line.label}</th>
          <td class="number">{figure.x_names[figure.x_values.indexOf(point.x)]}</td>
          <td class={['number font-medium', point.incomplete > 0 && 'text-bad']}>
            {point.incomplete ? 'incomplete' : amount(point.y)}
          </td>
          <td class="number">{point.interval?.map(amount).join(' to ') ?? ABSENT}</td>
          <td class="number whitespace-normal">{point.runs.map(amount).join(' · ') || ABSENT}</td>
          <td class="number">{point.failed}</td>
        </tr>
      {/each}
    {/each}
  </tbody>
</table>
{#each figure.notices as notice (notice)}
  <p class="px-2.5 pt-2 text-sm font-medium text-soft">{notice}</p>
{/each}

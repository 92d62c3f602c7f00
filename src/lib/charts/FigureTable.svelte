<script lang="ts">
  import type { FigureData } from '$lib/backend/types';
  import { ABSENT, amount, count } from '$lib/text/quantities';

  let { figure }: { figure: FigureData } = $props();
</script>

<table>
  <caption class="px-2.5 py-2 text-left font-medium">{figure.y_label}</caption>
  <thead>
    <tr>
      <th>Line</th>
      {#each ['Clients', 'Value', '95% interval', 'Each run', 'Failed'] as title (title)}
        <th class="number">{title}</th>
      {/each}
    </tr>
  </thead>
  <tbody>
    {#each figure.lines as line, index (index)}
      {#each line.points as point (point.x)}
        <tr>
          <th scope="row" class="wrap-anywhere">{line.label}</th>
          <td class="number">{count(point.x)}</td>
          <td class="number font-medium">{amount(point.y)}</td>
          <td class="number">{point.interval?.map(amount).join(' to ') ?? ABSENT}</td>
          <td class="number whitespace-normal">{point.runs.map(amount).join(' · ') || ABSENT}</td>
          <td class="number">{point.failed}</td>
        </tr>
      {/each}
    {/each}
  </tbody>
</table>

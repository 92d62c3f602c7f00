<script lang="ts">
  import type { Panel } from '$lib/backend/types';
  import { valueAt } from '$lib/charts/points';
  import { amount, clock } from '$lib/text/quantities';
  import Button from '$lib/ui/Button.svelte';
  import Dialog from '$lib/ui/Dialog.svelte';

  let { panel, warmup, onclose }: { panel: Panel; warmup: number; onclose: () => void } = $props();

  const PAGE = 300;
  let shown = $state(PAGE);
  const times = $derived(
    [...new Set(panel.lines.flatMap(({ points }) => points.map(([seconds]) => seconds)))].sort(
      (a, b) => a - b,
    ),
  );
</script>

<Dialog
  title="{panel.title} ({panel.unit}){panel.machine ? ` on ${panel.machine}` : ''}"
  wide
  {onclose}
>
  <table>
    <thead>
      <tr>
        <th>Time</th>
        {#each panel.lines as { label } (label)}<th class="number">{label}</th>{/each}
      </tr>
    </thead>
    <tbody>
      {#each times.slice(0, shown) as seconds (seconds)}
        <tr>
          <th scope="row" class="whitespace-nowrap tabular-nums">
            {clock(seconds)}
            {#if seconds <= warmup}<span class="ml-1 text-faint">warm-up</span>{/if}
          </th>
          {#each panel.lines as { label, points } (label)}
            <td class="number">{amount(valueAt(points, seconds))}</td>
          {/each}
        </tr>
      {/each}
    </tbody>
  </table>
  {#if times.length > shown}<Button onclick={() => (shown += PAGE)}>Show more</Button>{/if}
</Dialog>

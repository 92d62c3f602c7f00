<script lang="ts">
  import type { Panel } from '$lib/backend/types';
  import { valueAt } from '$lib/charts/points';
  import { amount, clock } from '$lib/text/quantities';
  import Button from '$lib/ui/Button.svelte';
  import Dialog from '$lib/ui/Dialog.svelte';

  interface Props {
    panel: Panel;
    overlaid: Panel | undefined;
    warmup: number;
    onclose: () => void;
  }

  let { panel, overlaid, warmup, onclose }: Props = $props();

  const PAGE = 300;
  let shown = $state(PAGE);
  const owner = $derived(panel.node ?? panel.machine);
  const lines = $derived([
    ...panel.lines,
    ...(overlaid?.lines ?? []).map((line) => ({ ...line, label: `${line.label} (overlaid)` })),
  ]);
  const times = $derived(
    [...new Set(panel.lines.flatMap(({ points }) => points.map(([seconds]) => seconds)))].sort(
      (a, b) => a - b,
    ),
  );
</script>

<Dialog
  title="{panel.title} ({panel.unit}){owner ? ` on ${owner}` : ''}"
  wide
  broad={lines.length > 5}
  {onclose}
>
  <table>
    <thead>
      <tr>
        <th>Time</th>
        {#each lines as { label } (label)}<th class="number">{label}</th>{/each}
      </tr>
    </thead>
    <tbody>
      {#each times.slice(0, shown) as seconds (seconds)}
        <tr>
          <th scope="row" class="whitespace-nowrap tabular-nums">
            {clock(seconds)}
            {#if seconds <= warmup}<span class="ml-1 text-faint">warm-up</span>{/if}
          </th>
          {#each lines as { label, points } (label)}
            <td class="number">{amount(valueAt(points, seconds))}</td>
          {/each}
        </tr>
      {/each}
    </tbody>
  </table>
  {#if times.length > shown}<Button onclick={() => (shown += PAGE)}>Show more</Button>{/if}
</Dialog>

<script lang="ts">
  import type { Panel } from '$lib/backend/types';
  import { paletteFor, seriesColour } from '$lib/charts/palette';
  import type { TimeAxis } from '$lib/charts/panel';
  import { valueAt, type Point } from '$lib/charts/points';
  import { isDark } from '$lib/state/theme';
  import { clock, compact } from '$lib/text/quantities';
  import PanelCanvas from './PanelCanvas.svelte';
  import PanelTable from './PanelTable.svelte';
  import Tile from './Tile.svelte';

  interface Props {
    panel: Panel;
    axis: TimeAxis;
    /** Whether its row needs two lines of legend. */
    crowded: boolean;
    cursor: number | undefined;
  }

  let { panel, axis, crowded, cursor = $bindable() }: Props = $props();

  const LEGEND_PLACES = 5;
  let asTable = $state(false);
  const lines = $derived(panel.lines.map((line, index) => ({ ...line, index })));
  // Where the legend is short of room, idle disks and interfaces give way.
  const listed = $derived(
    lines.length <= LEGEND_PLACES
      ? lines
      : lines.filter(({ points }) => points.some(([, y]) => y)).slice(0, LEGEND_PLACES - 1),
  );
  const blank = $derived(panel.lines.every(({ points }) => points.every(([, y]) => y === null)));
  const newest = $derived(Math.max(0, ...panel.lines.map(({ points }) => points.at(-1)?.[0] ?? 0)));
  const reading = (points: Point[]) => compact(valueAt(points, cursor ?? newest));
</script>

<Tile
  class="h-46"
  title={panel.title}
  unit={panel.unit}
  aside={blank ? undefined : `at ${clock(cursor ?? newest)}`}
  ontable={blank ? undefined : () => (asTable = true)}
>
  {#if blank}
    <p class="m-auto overflow-auto px-5 pb-4 text-center text-sm text-faint">
      {panel.missing ?? 'No measurements'}
    </p>
  {:else}
    <PanelCanvas {panel} {axis} bind:cursor />
    {#if panel.missing}
      <p class="line-clamp-2 h-9 shrink-0 px-3 pb-1 text-xs text-warn" title={panel.missing}>
        {panel.missing}
      </p>
    {:else}
      <ul
        class={[
          'flex shrink-0 flex-wrap content-start gap-x-2.5 px-3 pb-1.5 text-xs',
          crowded && 'min-h-9.5',
        ]}
      >
        {#each listed as { label, points, index } (label)}
          <li class="flex items-center gap-1 whitespace-nowrap">
            <span
              class="size-1.75 shrink-0 rounded-xs"
              style:background={seriesColour(paletteFor(isDark()), index)}
            ></span>
            <span class="text-soft">{label}</span>
            <span class="min-w-6 font-medium tabular-nums">{reading(points)}</span>
          </li>
        {/each}
        {#if listed.length < panel.lines.length}
          <li class="text-faint">+{panel.lines.length - listed.length} in the table</li>
        {/if}
      </ul>
    {/if}
  {/if}
</Tile>

{#if asTable}<PanelTable {panel} warmup={axis.warmup} onclose={() => (asTable = false)} />{/if}

<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Panel } from '$lib/backend/types';
  import type { PanelRow } from './layout';

  interface Props {
    rows: PanelRow[];
    /** Whether a panel's legend needs two lines at a width. */
    crowds: (panel: Panel, width: number) => boolean;
    tile: Snippet<[panel: Panel, width: number, crowded: boolean]>;
  }

  let { rows, crowds, tile }: Props = $props();

  /** Divides by two, three and four. */
  const TRACKS = 12;
  const GAP = 8;
  let gridWidth = $state(0);
  // One grid for all rows, so that a panel keeps its chart when a later one moves it.
  const cells = $derived(
    rows.flatMap(({ columns, panels }, row) => {
      const span = TRACKS / columns;
      const width = (gridWidth + GAP) / columns - GAP;
      const crowded = panels.some((panel) => panel && crowds(panel, width));
      return panels.flatMap((panel, column) => {
        const area = `${row + 1} / ${column * span + 1} / auto / span ${span}`;
        return panel ? { panel, area, width, crowded } : [];
      });
    }),
  );
</script>

<div class="grid auto-rows-[10.75rem] grid-cols-12 gap-2" bind:clientWidth={gridWidth}>
  {#each cells as { panel, area, width, crowded } (panel.id)}
    <div class="min-w-0" style:grid-area={area}>{@render tile(panel, width, crowded)}</div>
  {/each}
</div>

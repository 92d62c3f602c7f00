<script lang="ts">
  import { savePng } from '$lib/backend/files';
  import type { Panel } from '$lib/backend/types';
  import type { TimeAxis } from '$lib/charts/annotations';
  import { paletteFor } from '$lib/charts/palette';
  import { panelPng, type Caption } from '$lib/charts/panelImage';
  import { traces as tracesOf } from '$lib/charts/traces';
  import { notices } from '$lib/state/notices.svelte';
  import { isDark } from '$lib/state/theme';
  import { clock } from '$lib/text/quantities';
  import PanelCanvas from './PanelCanvas.svelte';
  import PanelLegend from './PanelLegend.svelte';
  import PanelTable from './PanelTable.svelte';
  import Tile from './Tile.svelte';
  import type { View } from './view.svelte';

  interface Props {
    panel: Panel;
    overlaid: Panel | undefined;
    owner: string;
    axis: TimeAxis;
    view: View;
    width: number;
    /** Whether its row needs two lines of legend. */
    crowded: boolean;
    caption: (title: string) => Promise<Caption>;
  }

  let { panel, overlaid, owner, axis, view, width, crowded, caption }: Props = $props();

  let asTable = $state(false);
  const palette = $derived(paletteFor(isDark()));
  const traces = $derived(tracesOf(panel, overlaid, palette));
  const blank = $derived(panel.lines.every(({ points }) => points.every(([, y]) => y === null)));
  const newest = $derived(Math.max(0, ...panel.lines.map(({ points }) => points.at(-1)?.[0] ?? 0)));
  const seconds = $derived(
    view.cursor ?? Math.max(axis.from, Math.min(newest, view.zoom?.to ?? newest)),
  );
  const lit = $derived(view.spotlight?.panel === panel.id ? view.spotlight : undefined);

  function reveal(tile: HTMLElement) {
    if (!lit) return;
    tile.scrollIntoView({ block: 'nearest' });
    tile.focus({ preventScroll: true });
  }

  function save() {
    notices.saving(async () => {
      const words = await caption(owner ? `${panel.title}: ${owner}` : panel.title);
      return savePng(words.title, await panelPng({ panel, traces, axis, palette }, words));
    });
  }
</script>

<div
  class={['h-full scroll-mt-14 scroll-mb-24 rounded-lg outline-none', lit && 'ring-2 ring-accent']}
  role="group"
  tabindex="-1"
  aria-label={panel.node ?? panel.machine ?? 'Load'}
  aria-current={!!lit || undefined}
  {@attach reveal}
>
  <Tile
    class="h-full"
    title={panel.title}
    unit={panel.title.toLowerCase().split(' ').includes(panel.unit) ? '' : panel.unit}
    {owner}
    aside={blank ? undefined : `at ${clock(seconds)}`}
    ontable={blank ? undefined : () => (asTable = true)}
    onsave={blank ? undefined : save}
  >
    {#if blank}
      <p class="m-auto overflow-auto px-5 pb-4 text-center text-sm wrap-anywhere text-faint">
        {panel.missing ?? 'No measurements'}
      </p>
    {:else}
      <PanelCanvas {panel} {traces} {axis} {view} />
      {#if panel.missing}
        <p class="mb-1.5 line-clamp-2 h-8 shrink-0 px-3 text-xs text-warn" title={panel.missing}>
          {panel.missing}
        </p>
      {:else}
        <PanelLegend {traces} {seconds} {width} {crowded} />
      {/if}
    {/if}
  </Tile>
</div>

{#if asTable}
  <PanelTable {panel} {overlaid} warmup={axis.warmup} onclose={() => (asTable = false)} />
{/if}

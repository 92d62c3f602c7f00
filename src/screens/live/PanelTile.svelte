<script lang="ts">
  import { savePng } from '$lib/backend/files';
  import type { Panel, PanelLine } from '$lib/backend/types';
  import type { TimeAxis } from '$lib/charts/annotations';
  import { paletteFor } from '$lib/charts/palette';
  import { stepsFor } from '$lib/charts/panel';
  import { IMAGE_STEPS, panelPng, type Caption } from '$lib/charts/panelImage';
  import { traces as tracesOf } from '$lib/charts/traces';
  import { notices } from '$lib/state/notices.svelte';
  import { isDark } from '$lib/state/theme';
  import { clock } from '$lib/text/quantities';
  import { Excerpt } from './excerpt.svelte';
  import { joined, read, type Pages, type Wish } from './pages';
  import PanelCanvas from './PanelCanvas.svelte';
  import PanelLegend from './PanelLegend.svelte';
  import PanelTable from './PanelTable.svelte';
  import Tile from './Tile.svelte';
  import type { View } from './view.svelte';
  import type { Span } from './zoom';

  interface Props {
    panel: Panel;
    overlaid: Panel | undefined;
    /** Where the earlier points of each are, if its run is long. */
    pages: Pages | undefined;
    otherPages: Pages | undefined;
    live: boolean;
    owner: string;
    axis: TimeAxis;
    view: View;
    width: number;
    /** Whether its row needs two lines of legend. */
    crowded: boolean;
    caption: (title: string) => Promise<Caption>;
  }

  let {
    panel,
    overlaid,
    pages,
    otherPages,
    live,
    owner,
    axis,
    view,
    width,
    crowded,
    caption,
  }: Props = $props();

  let asTable = $state(false);
  let inView = $state(false);
  // The window shares its CPU with the clients, so a panel out of view waits with its news.
  let held: Panel | undefined;
  const shown = $derived.by(() => (held = live && !inView && held?.lines.length ? held : panel));
  const isPaged = $derived(!!(pages ?? (overlaid && otherPages)));
  // A long run may have hundreds of panels, so each is filled when it first comes into view.
  let wasBuilt = false;
  const isBuilt = $derived.by(() => (wasBuilt ||= inView || !isPaged));

  const wish = ({ from, to }: Span, steps: number | null): Wish => ({
    from,
    to,
    steps,
    panels: [
      pages ? { ...pages, panel: shown.id } : null,
      overlaid && otherPages ? { ...otherPages, panel: overlaid.id } : null,
    ],
  });
  const palette = $derived(paletteFor(isDark()));
  const tracesWith = ([own, other]: PanelLine[][] = []) =>
    tracesOf(joined(shown, own), overlaid && joined(overlaid, otherPages && other), palette);

  const drawn = new Excerpt(() => (isPaged && inView ? wish(axis, stepsFor(width)) : undefined));
  const traces = $derived(tracesWith(drawn.answer?.lines));
  const blank = $derived(shown.lines.every(({ points }) => points.every(([, y]) => y === null)));
  const newest = $derived(Math.max(0, ...shown.lines.map(({ points }) => points.at(-1)?.[0] ?? 0)));
  const wanted = $derived(
    isPaged && !inView
      ? newest
      : (view.cursor ?? Math.max(axis.from, Math.min(newest, view.zoom?.to ?? newest))),
  );

  // What is drawn of a long run lacks most seconds, so the legend's is read by itself.
  const needsReading = $derived(isPaged && inView && (wanted !== newest || !!overlaid));
  const reading = new Excerpt(
    () => (needsReading && !drawn.isAwaited ? wish({ from: wanted, to: wanted }, null) : undefined),
    false,
  );
  const exact = $derived(needsReading ? reading.answer : undefined);
  const seconds = $derived(exact?.wish.from ?? wanted);
  const readings = $derived.by(() => {
    if (!exact) return traces;
    const [{ lines }, all] = [joined(shown, exact.lines[0]), tracesWith(exact.lines)];
    return traces.map(({ label }) => ({
      own: lines.find((line) => line.label === label)?.points,
      overlaid: all.find((trace) => trace.label === label)?.overlaid,
    }));
  });
  const missing = $derived((drawn.answer?.problem ?? exact?.problem)?.message ?? shown.missing);
  const lit = $derived(view.spotlight?.panel === panel.id ? view.spotlight : undefined);

  function reveal(tile: HTMLElement) {
    if (!lit) return;
    tile.scrollIntoView({ block: 'nearest' });
    tile.focus({ preventScroll: true });
  }

  const enter = ({ currentTarget }: { currentTarget: HTMLElement }) =>
    currentTarget.parentElement?.focus();

  function watch(tile: HTMLElement) {
    const observer = new IntersectionObserver((seen) => (inView = !!seen.at(-1)?.isIntersecting));
    observer.observe(tile);
    return () => observer.disconnect();
  }

  function save() {
    notices.saving(async () => {
      const words = await caption(owner ? `${panel.title}: ${owner}` : panel.title);
      const traces = tracesWith(await read(wish(axis, IMAGE_STEPS)));
      const subject = { panel, traces, axis, palette, isThinned: !!pages };
      return savePng(words.title, await panelPng(subject, words));
    });
  }
</script>

<div
  class={['h-full scroll-mt-14 scroll-mb-24 rounded-lg outline-none', lit && 'ring-2 ring-accent']}
  role="group"
  tabindex="-1"
  aria-label={panel.node ?? panel.machine ?? 'Load'}
  aria-current={!!lit || undefined}
  aria-busy={drawn.isAwaited || undefined}
  {@attach reveal}
  {@attach watch}
>
  {#if isBuilt}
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
          {missing ?? 'No measurements'}
        </p>
      {:else}
        <PanelCanvas
          panel={shown}
          {traces}
          {axis}
          {view}
          {inView}
          isAwaited={drawn.isAwaited}
          isThinned={!!pages}
          growth={live ? { newest, basis: [drawn.answer, overlaid, traces.length] } : undefined}
        />
        {#if missing}
          <p class="mb-1.5 line-clamp-2 h-8 shrink-0 px-3 text-xs text-warn" title={missing}>
            {missing}
          </p>
        {:else}
          <PanelLegend {traces} {readings} {seconds} {width} {crowded} />
        {/if}
      {/if}
    </Tile>
  {:else}<!-- Tab stops here, which brings it into view and so fills it. -->
    <button class="card size-full" aria-label={panel.title} onfocus={enter}></button>
  {/if}
</div>

{#if asTable}
  <PanelTable
    {panel}
    {overlaid}
    {axis}
    wish={isPaged ? wish : undefined}
    onclose={() => (asTable = false)}
  />
{/if}

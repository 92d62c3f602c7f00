<script lang="ts">
  import {
    ChevronLeft,
    ChevronRight,
    Layers2,
    X,
    ZoomIn,
    ZoomOut,
    type LucideIcon,
  } from '@lucide/svelte';
  import { markColour, type TimeAxis } from '$lib/charts/annotations';
  import { paletteFor } from '$lib/charts/palette';
  import { isDark } from '$lib/state/theme';
  import { clock } from '$lib/text/quantities';
  import { runTitle, type SessionRun } from './overlay';
  import OverlayDialog from './OverlayDialog.svelte';
  import type { View } from './view.svelte';

  interface Props extends SessionRun {
    axis: TimeAxis;
    view: View;
    overlaid: SessionRun | undefined;
    onoverlay: (other?: SessionRun) => void;
  }

  let { report, run, axis, view, overlaid, onoverlay }: Props = $props();

  const BUTTON =
    'flex h-6 shrink-0 items-center gap-1 rounded px-1.5 font-medium whitespace-nowrap enabled:hover:bg-line disabled:opacity-40';
  const keys: Record<string, () => void> = {
    '+': () => view.scale(0.5),
    '=': () => view.scale(0.5),
    '-': () => view.scale(2),
    ArrowLeft: () => view.move(-1),
    ArrowRight: () => view.move(1),
    '0': () => view.zoomTo(),
    Escape: () => (view.spotlight ? (view.spotlight = undefined) : view.zoomTo()),
  };

  let choosing = $state(false);
  const kinds = $derived([...new Map(axis.marks.map(({ kind, label }) => [kind, label]))]);
  const overlaidName = $derived(
    overlaid &&
      runTitle(overlaid.run) +
        (overlaid.report.session === report.session ? '' : ` · ${overlaid.report.name}`),
  );

  function onkeydown(event: KeyboardEvent) {
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    if (!modified && !document.querySelector('dialog[open]')) keys[event.key]?.();
  }
</script>

<svelte:window {onkeydown} />

{#snippet tool(Icon: LucideIcon, label: string, key: string, hint: string, disabled = false)}
  <button class={BUTTON} aria-label={label} title="{label} ({hint})" {disabled} onclick={keys[key]}>
    <Icon size={14} />
  </button>
{/snippet}

<div
  class="sticky -top-2.5 z-10 -mx-0.5 -my-1.5 flex h-8 items-center gap-3 bg-page px-0.5 text-sm text-soft"
  role="toolbar"
  aria-label="Panels"
>
  {#if overlaid}
    <div class="flex min-w-0 items-center gap-1.5 pl-1" role="group" aria-label="Overlay">
      <span class="w-4 shrink-0 border-t-2 border-ink"></span>
      <span class="mr-2 shrink-0">This run</span>
      <span class="w-4 shrink-0 border-t-2 border-dashed border-soft"></span>
      <button
        class="truncate rounded hover:text-ink"
        title={overlaidName}
        onclick={() => (choosing = true)}
      >
        {overlaidName}
      </button>
      <button
        class={BUTTON}
        aria-label="Remove the overlay"
        title="Remove the overlay"
        onclick={() => onoverlay()}
      >
        <X size={13} />
      </button>
    </div>
  {:else}
    <button class={BUTTON} onclick={() => (choosing = true)}>
      <Layers2 size={13} /> Overlay a run
    </button>
  {/if}
  <ul class="ml-auto flex shrink-0 gap-3 text-xs text-faint" aria-label="Marks">
    {#each kinds as [kind, label] (kind)}
      <li class="flex items-center gap-1.5">
        <span
          class="h-0.75 w-3 opacity-70"
          style:background={markColour(paletteFor(isDark()), kind)}
        ></span>
        {label}
      </li>
    {/each}
  </ul>
  <div class="flex shrink-0 items-center">
    {#if view.zoom}
      <button
        class="{BUTTON} mr-1 bg-accent/12 text-accent"
        title="Show the whole run (0 or Esc)"
        onclick={() => view.zoomTo()}
      >
        Reset zoom
        <span class="font-normal tabular-nums">{clock(axis.from)} to {clock(axis.to)}</span>
      </button>
    {:else if !overlaid}
      <span class="mr-1.5 text-xs text-faint">Drag on a panel to zoom</span>
    {/if}
    {#if view.zoom}
      {@render tool(ChevronLeft, 'Earlier', 'ArrowLeft', '←')}
      {@render tool(ChevronRight, 'Later', 'ArrowRight', '→')}
    {/if}
    {@render tool(ZoomOut, 'Zoom out', '-', '−', !view.zoom)}
    {@render tool(ZoomIn, 'Zoom in', '+', '+')}
  </div>
</div>

{#if choosing}
  <OverlayDialog {report} {run} onpick={onoverlay} onclose={() => (choosing = false)} />
{/if}

<script lang="ts">
  import type { Panel } from '$lib/backend/types';
  import { paletteFor } from '$lib/charts/palette';
  import { MARGIN, PanelChart, type TimeAxis } from '$lib/charts/panel';
  import { isDark } from '$lib/state/theme';

  interface Props {
    panel: Panel;
    axis: TimeAxis;
    /** The second under the pointer, in whichever panel that is. */
    cursor: number | undefined;
  }

  let { panel, axis, cursor = $bindable() }: Props = $props();

  let width = $state(0);
  let height = $state(0);
  let inView = $state(false);
  let chart = $state.raw<PanelChart>();
  const plotWidth = $derived(width - MARGIN.left - MARGIN.right);

  function attach(canvas: HTMLCanvasElement) {
    const created = new PanelChart(canvas);
    // The window shares its CPU with the clients, so a panel out of view is not drawn.
    const observer = new IntersectionObserver((seen) => (inView = !!seen.at(-1)?.isIntersecting));
    observer.observe(canvas);
    chart = created;
    return () => {
      observer.disconnect();
      created.destroy();
    };
  }

  $effect(() => {
    if (inView && width && height) {
      chart?.draw({ panel, axis, palette: paletteFor(isDark()), width, height });
    }
  });

  function onpointermove({ offsetX }: PointerEvent) {
    const share = (offsetX - MARGIN.left) / plotWidth;
    cursor = share < 0 || share > 1 ? undefined : Math.round(share * axis.end);
  }
</script>

<div
  class="relative min-h-0 flex-1 overflow-hidden"
  role="img"
  aria-label="{panel.title} over time"
  bind:clientWidth={width}
  bind:clientHeight={height}
  {onpointermove}
  onpointerleave={() => (cursor = undefined)}
>
  <canvas class="absolute" {@attach attach}></canvas>
  {#if cursor !== undefined}
    <div
      class="pointer-events-none absolute top-1.5 bottom-5.5 w-px bg-soft"
      style:left="{MARGIN.left + (cursor / axis.end) * plotWidth}px"
    ></div>
  {/if}
</div>

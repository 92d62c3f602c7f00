<script lang="ts">
  import type { FigureData } from '$lib/backend/types';
  import { drawFigure, FIGURE_WIDTH } from '$lib/charts/figure';
  import type { Palette } from '$lib/charts/palette';

  let { figure, palette }: { figure: FigureData; palette: Palette } = $props();

  let width = $state(0);

  function draw(canvas: HTMLCanvasElement) {
    const chart = drawFigure(canvas, figure, palette, (width / FIGURE_WIDTH) * devicePixelRatio);
    return () => chart.destroy();
  }
</script>

<div
  class="mx-auto w-full max-w-275 overflow-hidden rounded-lg ring-1 ring-line"
  role="img"
  aria-label="Figure: {figure.title}"
  bind:clientWidth={width}
>
  {#if width}<canvas class="h-auto! w-full!" {@attach draw}></canvas>{/if}
</div>

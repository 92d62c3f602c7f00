<script lang="ts">
  import type { FigureData } from '$lib/backend/types';
  import { drawFigure, FIGURE_WIDTH, figureHeight } from './figure';
  import type { Palette } from './palette';

  interface Props {
    figure: FigureData;
    palette: Palette;
    /** Among other content it takes the height that it needs, and is never enlarged. */
    inline?: boolean;
  }

  let { figure, palette, inline }: Props = $props();

  /** A tall figure scrolls rather than shrink until its footer cannot be read. */
  const LEAST_SCALE = 0.85;

  const room = $state({ width: 0, height: 0 });
  const height = $derived(figureHeight(figure, palette));
  const scale = $derived(
    Math.min(room.width / FIGURE_WIDTH, inline ? 1 : Math.max(room.height / height, LEAST_SCALE)),
  );

  function draw(canvas: HTMLCanvasElement) {
    const chart = drawFigure(canvas, figure, palette, scale * devicePixelRatio);
    return () => chart.destroy();
  }
</script>

<div class="min-h-0 flex-1" bind:clientWidth={room.width} bind:clientHeight={room.height}>
  {#if scale}
    <div
      class="mx-auto overflow-hidden rounded-lg ring-1 ring-line"
      role="img"
      aria-label="Figure: {figure.title}"
      style:width="{Math.floor(scale * FIGURE_WIDTH)}px"
    >
      <canvas class="h-auto! w-full!" {@attach draw}></canvas>
    </div>
  {/if}
</div>

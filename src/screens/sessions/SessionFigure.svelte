<script lang="ts">
  import { call } from '$lib/backend/call';
  import type { FigureData, RunReport } from '$lib/backend/types';
  import FigurePreview from '$lib/charts/FigurePreview.svelte';
  import { paletteFor } from '$lib/charts/palette';
  import { hasEnded } from '$lib/runs/status';
  import { Task } from '$lib/state/task.svelte';
  import { isDark } from '$lib/state/theme';
  import ProblemNote from '$lib/ui/ProblemNote.svelte';

  /** The runs of one workload, of which some have finished. */
  let { runs }: { runs: RunReport[] } = $props();

  const figure = new Task<FigureData>();

  $effect(() => {
    const ids = runs.filter(hasEnded).map(({ id }) => id);
    figure.run(() => call('figure', { figure: { runs: ids } }));
  });
</script>

<ProblemNote problem={figure.problem} />
{#if figure.value}
  <section aria-label="Figure of {runs[0]?.workload}">
    <FigurePreview figure={figure.value} palette={paletteFor(isDark())} inline />
  </section>
{/if}

<script lang="ts">
  import type { Panel } from '$lib/backend/types';
  import type { TimeAxis } from '$lib/charts/annotations';
  import { valueAt } from '$lib/charts/points';
  import { amount, clock } from '$lib/text/quantities';
  import Button from '$lib/ui/Button.svelte';
  import Dialog from '$lib/ui/Dialog.svelte';
  import ProblemNote from '$lib/ui/ProblemNote.svelte';
  import { Excerpt } from './excerpt.svelte';
  import { joined, type Wish } from './pages';
  import type { Span } from './zoom';

  interface Props {
    panel: Panel;
    overlaid: Panel | undefined;
    axis: TimeAxis;
    /** For a long run, whose table begins where the zoom does. */
    wish: ((span: Span, steps: null) => Wish) | undefined;
    onclose: () => void;
  }

  let { panel, overlaid, axis, wish, onclose }: Props = $props();

  const PAGE = 300;
  let shown = $state(PAGE);
  const owner = $derived(panel.node ?? panel.machine);
  const excerpt = new Excerpt(() => wish?.({ from: axis.from, to: axis.from + shown }, null));
  const own = $derived(joined(panel, excerpt.answer?.lines[0]).lines);
  const other = $derived(overlaid ? joined(overlaid, excerpt.answer?.lines[1]).lines : []);
  const lines = $derived([
    ...own,
    ...other.map((line) => ({ ...line, label: `${line.label} (overlaid)` })),
  ]);
  const times = $derived(
    [...new Set(own.flatMap(({ points }) => points.map(([seconds]) => seconds)))]
      .filter((seconds) => !wish || seconds >= axis.from)
      .sort((a, b) => a - b),
  );
  const listed = $derived(
    wish
      ? times.filter((seconds) => seconds <= (excerpt.answer?.wish.to ?? -1))
      : times.slice(0, shown),
  );
</script>

<Dialog
  title="{panel.title}{panel.unit && ` (${panel.unit})`}{owner ? ` on ${owner}` : ''}"
  wide
  broad={lines.length > 5}
  {onclose}
>
  <ProblemNote problem={excerpt.answer?.problem} />
  <table>
    <thead>
      <tr>
        <th>Time</th>
        {#each lines as { label } (label)}<th class="number">{label}</th>{/each}
      </tr>
    </thead>
    <tbody>
      {#each listed as seconds (seconds)}
        <tr>
          <th scope="row" class="whitespace-nowrap tabular-nums">
            {clock(seconds)}
            {#if seconds <= axis.warmup}<span class="ml-1 text-faint">warm-up</span>{/if}
          </th>
          {#each lines as { label, points } (label)}
            <td class="number">{amount(valueAt(points, seconds))}</td>
          {/each}
        </tr>
      {/each}
    </tbody>
  </table>
  {#if times.length > listed.length}<Button onclick={() => (shown += PAGE)}>Show more</Button>{/if}
</Dialog>

<script lang="ts">
  import type { Snippet } from 'svelte';
  import { followRun } from '$lib/backend/streams';
  import type { Panel, Problem, RunEvent } from '$lib/backend/types';
  import { shownLines } from '$lib/charts/traces';
  import { rolesOn } from '$lib/text/nodes';
  import { counted, memorySize } from '$lib/text/quantities';
  import Note from '$lib/ui/Note.svelte';
  import ProblemNote from '$lib/ui/ProblemNote.svelte';
  import { caption } from './caption';
  import { ownerLabel, sections, serverMachines } from './layout';
  import { needsTwoLines } from './legend';
  import { counterparts, serversOf, shifted, type SessionRun } from './overlay';
  import { pagesOf } from './pages';
  import PanelGrid from './PanelGrid.svelte';
  import PanelTile from './PanelTile.svelte';
  import { applyUpdate, emptyTimeline, hasLines, type Timeline } from './timeline';
  import Toolbar from './Toolbar.svelte';
  import type { View } from './view.svelte';

  interface Props extends SessionRun {
    timeline: Timeline;
    view: View;
    overlaid: SessionRun | undefined;
    /** The overlaid run's. */
    other: Timeline;
    onoverlay: (other?: SessionRun) => void;
    /** Goes between the overview and the rest. */
    children: Snippet;
  }

  let {
    report,
    run,
    timeline,
    view,
    overlaid,
    other = $bindable(),
    onoverlay,
    children,
  }: Props = $props();

  let problem = $state.raw<Problem>();
  const servers = $derived(serversOf({ report, run }));
  // Apart, so that the axis stays the same object, and no panel is redrawn without need.
  const warmup = $derived(run.warmup_seconds);
  const from = $derived(view.span.from);
  const to = $derived(view.span.to);
  const marks = $derived(timeline.marks);
  const axis = $derived({ warmup, from, to, marks });
  const shift = $derived(warmup - (overlaid?.run.warmup_seconds ?? 0));
  const otherPanels = $derived(shifted(other.panels, shift));
  const counterpart = $derived(overlaid && counterparts(otherPanels, serversOf(overlaid), servers));

  let otherEvent = $state<RunEvent['type']>();
  const otherId = $derived(overlaid?.run.id);
  const paging = $derived(timeline.paging);
  const otherPaging = $derived(other.paging);
  const pages = $derived(pagesOf(run.id, paging));
  const otherPages = $derived(otherId ? pagesOf(otherId, otherPaging, shift) : undefined);

  $effect(() => {
    other = emptyTimeline();
    otherEvent = undefined;
    problem = undefined;
    if (!otherId) return;
    return followRun(otherId, (event) => {
      otherEvent = event.type;
      if (event.type === 'timeline') other = applyUpdate(other, event.update);
      else if (event.type === 'problem') problem = event.problem;
    });
  });

  function describeMachine(name: string) {
    const { cores, memory_bytes } = report.machines[name] ?? {};
    const roles = [
      servers.machines.includes(name) && (rolesOn(name, servers.nodes) || 'database'),
      run.load_machines.includes(name) && 'clients',
    ];
    const facts = [
      roles.filter(Boolean).join(' and '),
      cores && counted(cores, 'core'),
      memory_bytes && memorySize(memory_bytes),
    ];
    return `${name}: ${facts.filter(Boolean).join(' · ')}`;
  }

  const headings = $derived.by(() => {
    const { engine_name = '', version = '' } = report.targets[run.target] ?? {};
    return {
      overview: ['Overview'],
      engine: ['Inside the engine', `${engine_name} ${version}`],
      machines: ['Machines', ...serverMachines(servers).map(describeMachine)],
      generator: ['Load generator', ...run.load_machines.map(describeMachine)],
    };
  });

  function crowds(panel: Panel, width: number) {
    const labels = shownLines(panel).map(({ label }) => label);
    return needsTwoLines(labels, !!counterpart?.(panel), width);
  }
</script>

<Toolbar {report} {run} {axis} {view} {overlaid} {onoverlay} />
<ProblemNote {problem} />
{#if otherEvent === 'digesting'}
  <Note tone="info" message="Working out the overlaid run's panels. This is done only once." />
{:else if otherEvent === 'ended' && !hasLines(other)}
  <Note tone="info" message="The overlaid run has no readings over time, so it adds no lines." />
{/if}
{#each sections(timeline.panels, servers, run.load_machines) as { id, rows } (id)}
  {const [title, ...facts] = $derived(headings[id])}
  <section aria-label={title}>
    {#if id !== 'overview'}
      <h2 class="mt-1.5 mb-1.5 flex flex-wrap gap-x-3 px-0.5 text-sm">
        <span class="font-semibold">{title}</span>
        {#each facts as text (text)}<span class="text-faint">{text}</span>{/each}
      </h2>
    {/if}
    <PanelGrid {rows} {crowds}>
      {#snippet tile(panel, width, crowded)}
        <PanelTile
          {panel}
          overlaid={counterpart?.(panel)}
          owner={ownerLabel(panel, servers, run.target)}
          {pages}
          {otherPages}
          live={run.status === 'running'}
          {axis}
          {view}
          {width}
          {crowded}
          caption={(title) => caption(title, { report, run }, counterpart?.(panel) && overlaid)}
        />
      {/snippet}
    </PanelGrid>
  </section>
  {#if id === 'overview'}{@render children()}{/if}
{/each}

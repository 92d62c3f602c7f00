<script lang="ts">
  import { CircleOff, Hourglass } from '@lucide/svelte';
  import { onMount } from 'svelte';
  import { followRun } from '$lib/backend/streams';
  import type { Activity, Problem, RunReport, SessionReport } from '$lib/backend/types';
  import { rolesOn } from '$lib/text/nodes';
  import { counted, memorySize } from '$lib/text/quantities';
  import Empty from '$lib/ui/Empty.svelte';
  import ProblemNote from '$lib/ui/ProblemNote.svelte';

  import PanelTile from './PanelTile.svelte';
  import PhaseProgress from './PhaseProgress.svelte';
  import RunDetails from './RunDetails.svelte';
  import RunNotes from './RunNotes.svelte';
  import RunSummary from './RunSummary.svelte';
  import { applyUpdate, emptyTimeline, sections } from './timeline';

  interface Props {
    report: SessionReport;
    /** Always the same run: another one gets new panels. */
    run: RunReport;
    activity: Activity | undefined;
  }

  let { report, run, activity }: Props = $props();

  let timeline = $state.raw(emptyTimeline());
  let problem = $state.raw<Problem>();
  let ended = $state(false);
  let cursor = $state<number>();
  const summary = $derived(timeline.summary ?? run);
  // Apart, so that the axis stays the same object, and no panel is redrawn without need.
  const warmup = $derived(run.warmup_seconds);
  const end = $derived(run.warmup_seconds + run.duration_seconds);
  const marks = $derived(timeline.marks);
  const axis = $derived({ warmup, end, marks });
  const started = $derived(timeline.panels.some(({ lines }) => lines.length));
  const sampled = $derived(
    run.status === 'running' ? [...(report.targets[run.target]?.machines ?? []), 'local'] : [],
  );

  onMount(() =>
    followRun(run.id, (event) => {
      if (event.type === 'timeline') timeline = applyUpdate(timeline, event.update);
      else if (event.type === 'problem') problem = event.problem;
      else ended = true;
    }),
  );

  function describeMachine(name: string) {
    const { cores, memory_bytes } = report.machines[name] ?? {};
    const { machines = [], nodes = [] } = report.targets[run.target] ?? {};
    const roles = [
      machines.includes(name) && (rolesOn(name, nodes) || 'database'),
      name === 'local' && 'clients',
    ];
    return [
      roles.filter(Boolean).join(' and '),
      cores && counted(cores, 'core'),
      memory_bytes && memorySize(memory_bytes),
    ]
      .filter(Boolean)
      .join(' · ');
  }
</script>

<ProblemNote {problem} />
<RunNotes
  {report}
  {run}
  warnings={run.status === 'running' ? summary.warnings : run.warnings}
  {marks}
/>

{#if started || run.status === 'running'}
  {#if started}<RunSummary {summary} />{:else}<PhaseProgress {activity} />{/if}
  {#each sections(started ? timeline.panels : [], sampled) as { machine, detail, panels } (`${machine} ${detail}`)}
    <section aria-label={machine === null ? 'Load' : detail ? `${machine} in detail` : machine}>
      {#if machine !== null}
        <h2 class="mb-1 px-0.5 text-sm">
          <span class="mr-1 font-semibold">{machine}</span>
          <span class="text-faint">{detail ? 'in detail' : describeMachine(machine)}</span>
        </h2>
      {/if}
      <div class="grid grid-cols-3 gap-2">
        {#each panels as panel (panel.id)}
          <PanelTile
            {panel}
            {axis}
            crowded={panels.some(({ lines }) => lines.length > 3)}
            bind:cursor
          />
        {:else}
          {#each { length: 3 }}<div class="card h-46"></div>{/each}
        {/each}
      </div>
    </section>
  {/each}
  {#if started}<RunDetails {run} {summary} />{/if}
{:else if run.status === 'pending' && report.status === 'running'}
  <Empty
    icon={Hourglass}
    title="This run is still to come"
    advice="Its panels fill when it starts. Pick another cell to see an earlier run."
  />
{:else if ended}
  <Empty
    icon={CircleOff}
    title="This run measured nothing"
    advice="Pick another cell of the matrix. Once the session has ended, its unfinished and failed runs can be run again."
  />
{/if}

<script lang="ts">
  import { CircleOff, Hourglass } from '@lucide/svelte';
  import { onMount } from 'svelte';
  import { followRun } from '$lib/backend/streams';
  import type { Activity, Problem, RunReport, SessionReport } from '$lib/backend/types';
  import { amount, bytes, count, counted, duration } from '$lib/text/quantities';
  import Empty from '$lib/ui/Empty.svelte';
  import ProblemNote from '$lib/ui/ProblemNote.svelte';
  import Stat from '$lib/ui/Stat.svelte';
  import PanelTile from './PanelTile.svelte';
  import { describePhase } from './phase';
  import RunDetails from './RunDetails.svelte';
  import RunNotes from './RunNotes.svelte';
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
  const axis = $derived({
    warmup: run.warmup_seconds,
    end: run.warmup_seconds + run.duration_seconds,
    marks: timeline.marks,
  });

  onMount(() =>
    followRun(run.id, (event) => {
      if (event.type === 'timeline') timeline = applyUpdate(timeline, event.update);
      else if (event.type === 'problem') problem = event.problem;
      else ended = true;
    }),
  );

  function describeMachine(name: string) {
    const { cores, memory_bytes } = report.machines[name] ?? {};
    const roles = [
      report.targets[run.target]?.machines.includes(name) && 'database',
      name === 'local' && 'clients',
    ];
    return [
      roles.filter(Boolean).join(' and '),
      cores && counted(cores, 'core'),
      memory_bytes && bytes(memory_bytes),
    ]
      .filter(Boolean)
      .join(' · ');
  }
</script>

<ProblemNote {problem} />
<RunNotes
  {run}
  warnings={run.status === 'running' ? summary.warnings : run.warnings}
  marks={timeline.marks}
/>

{#if timeline.panels.length}
  <dl
    class="card grid grid-cols-[1.3fr_1.3fr_repeat(6,1fr)] divide-x divide-line"
    aria-label="Summary"
  >
    <Stat label="Transactions" value={amount(summary.tps)} unit="TPS" />
    <Stat label="Queries" value={amount(summary.qps)} unit="QPS" />
    {#each ['p50', 'p95', 'p99'] as const as key (key)}
      <Stat label="Latency {key}" value={amount(summary.latency_ms[key])} unit="ms" />
    {/each}
    <Stat label="Errors" value={count(summary.errors)} />
    <Stat label="Retries" value={count(summary.retries)} />
    <Stat label="Measured" value={count(summary.seconds)} unit="s" />
  </dl>
  {#each sections(timeline.panels) as { machine, detail, panels } (`${machine} ${detail}`)}
    <section aria-label={machine === null ? 'Load' : detail ? `${machine} in detail` : machine}>
      {#if machine !== null}
        <h2 class="mb-1 px-0.5 text-sm">
          <span class="mr-1 font-semibold">{machine}</span>
          <span class="text-faint">{detail ? 'in detail' : describeMachine(machine)}</span>
        </h2>
      {/if}
      <div class="grid grid-cols-3 gap-2">
        {#each panels as panel (panel.id)}<PanelTile {panel} {axis} bind:cursor />{/each}
      </div>
    </section>
  {/each}
  <RunDetails {run} {summary} />
{:else if activity}
  {const phase = $derived(describePhase(activity))}
  <Empty
    icon={Hourglass}
    title={phase.title}
    advice={phase.detail || 'The panels fill once every client is connected.'}
  >
    {#if activity.phase_seconds_left !== null}
      <p class="text-sm text-faint tabular-nums">{duration(activity.phase_seconds_left)} left</p>
    {/if}
  </Empty>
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
    advice="Pick another cell of the matrix, or load the session's profile into Plan to run it again."
  />
{/if}

<script lang="ts">
  import { CircleOff, Hourglass } from '@lucide/svelte';
  import { onMount } from 'svelte';
  import { followRun } from '$lib/backend/streams';
  import type { Activity, Problem, RunReport, SessionReport } from '$lib/backend/types';
  import { isLoud } from '$lib/charts/annotations';
  import { hasAnalytics, isQueryRun } from '$lib/runs/shape';
  import { failedChecks } from '$lib/runs/status';
  import { clock } from '$lib/text/quantities';
  import Empty from '$lib/ui/Empty.svelte';
  import ProblemNote from '$lib/ui/ProblemNote.svelte';
  import Dashboard from './Dashboard.svelte';
  import { hasContent } from './layout';
  import OriginCard from './OriginCard.svelte';
  import type { SessionRun } from './overlay';
  import PhaseProgress from './PhaseProgress.svelte';
  import QueryBars from './QueryBars.svelte';
  import ResultChecks from './ResultChecks.svelte';
  import RunDetails from './RunDetails.svelte';
  import RunNotes from './RunNotes.svelte';
  import RunSummary from './RunSummary.svelte';
  import { applyUpdate, emptyTimeline, hasLines, lengthOf } from './timeline';
  import ToolRecord from './ToolRecord.svelte';
  import TopStatements from './TopStatements.svelte';
  import TypeTable from './TypeTable.svelte';
  import VerdictCard from './VerdictCard.svelte';
  import { View } from './view.svelte';
  import WalTable from './WalTable.svelte';

  interface Props {
    report: SessionReport;
    /** Always the same run: another one gets new panels. */
    run: RunReport;
    activity: Activity | undefined;
    overlaid: SessionRun | undefined;
    onoverlay: (other?: SessionRun) => void;
  }

  let { report, run, activity, overlaid, onoverlay }: Props = $props();

  let timeline = $state.raw(emptyTimeline());
  let problem = $state.raw<Problem>();
  let ended = $state(false);
  let digested = $state<number>();
  // A tool's final report is in the run, and not in the ticks.
  const isReported = $derived(run.source === 'tool' && run.status !== 'running');
  const summary = $derived(isReported ? run : (timeline.summary ?? run));
  const live = $derived(run.status === 'running');
  let other = $state.raw(emptyTimeline());
  const length = $derived(
    Math.max(lengthOf(run, timeline), overlaid ? lengthOf(overlaid.run, other) : 0),
  );
  const view = new View(() => run.warmup_seconds + length);
  const checkFailed = $derived(failedChecks(run) > 0);
  const started = $derived(hasLines(timeline));

  onMount(() =>
    followRun(run.id, (event) => {
      if (event.type === 'timeline') timeline = applyUpdate(timeline, event.update);
      else if (event.type === 'problem') problem = event.problem;
      else if (event.type === 'digesting') digested = event.seconds;
      else ended = true;
    }),
  );
</script>

<ProblemNote {problem} />
{#if started && !run.origin}
  <VerdictCard
    verdict={live ? timeline.recentVerdict : run.verdict}
    findings={live ? summary.findings : run.findings}
    {live}
    panels={timeline.panels.filter(hasContent).map(({ id }) => id)}
    onshow={(panel) => (view.spotlight = { panel })}
  />
{/if}
<RunNotes
  {report}
  {run}
  warnings={live ? summary.warnings : run.warnings}
  marks={timeline.marks.filter(isLoud)}
/>
{#if checkFailed}<ResultChecks {run} />{/if}

{#if started}
  <RunSummary {run} {summary} />
  {#if isQueryRun(run)}<QueryBars {run} {summary} />{/if}
  <Dashboard {report} {run} {timeline} {view} {overlaid} {onoverlay} bind:other>
    <TypeTable {run} {summary} />
    {#if hasAnalytics(run)}<QueryBars {run} {summary} />{/if}
    {#if run.checks.length && !checkFailed}<ResultChecks {run} />{/if}
    {#if summary.wal}<WalTable wal={summary.wal} />{/if}
  </Dashboard>
  {#if run.top_statements.length}<TopStatements statements={run.top_statements} />{/if}
  {#if !run.origin}<RunDetails {run} {summary} />{/if}
{:else if digested !== undefined && !ended && !problem}
  <Empty
    icon={Hourglass}
    title="Working out this long run's panels"
    advice="Its ticks have been read up to {clock(digested)}. This is done only once."
  />
{:else if run.origin}
  {#if run.status === 'ok'}<RunSummary {run} summary={run} />{/if}
  {#if run.scoring.queries.length}<QueryBars {run} summary={run} />{/if}
  <TypeTable {run} summary={run} />
  {#if run.wal}<WalTable wal={run.wal} />{/if}
{:else if live}
  <PhaseProgress {activity} />
  <div class="grid grid-cols-3 gap-2">
    {#each { length: 9 }}<div class="card h-43"></div>{/each}
  </div>
{:else if run.status === 'pending' && report.status === 'running'}
  <Empty
    icon={Hourglass}
    title="This run is still to come"
    advice="Its panels fill when it starts. Pick another cell to see an earlier run."
  />
{:else if ended && !run.tools.length}
  <Empty
    icon={CircleOff}
    title="This run measured nothing"
    advice="Pick another cell of the matrix. Once the session has ended, its unfinished and failed runs can be run again."
  />
{/if}
{#if run.origin}<OriginCard {run} origin={run.origin} />{/if}
{#if started || !live}<ToolRecord {run} {summary} />{/if}

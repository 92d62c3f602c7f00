<script lang="ts">
  import { untrack } from 'svelte';
  import { call } from '$lib/backend/call';
  import type { SessionReport } from '$lib/backend/types';
  import { workloadTitle } from '$lib/runs/matrix';
  import { headline } from '$lib/runs/scores';
  import { outcomeOf } from '$lib/runs/status';
  import { sessions } from '$lib/state/sessions.svelte';
  import { Task } from '$lib/state/task.svelte';
  import { count, moment } from '$lib/text/quantities';
  import { verdictLabels } from '$lib/text/verdicts';
  import Dialog from '$lib/ui/Dialog.svelte';
  import Disclaimer from '$lib/ui/Disclaimer.svelte';
  import ProblemNote from '$lib/ui/ProblemNote.svelte';
  import Select from '$lib/ui/Select.svelte';
  import { runTitle, type SessionRun } from './overlay';

  interface Props extends SessionRun {
    onpick: (other: SessionRun) => void;
    onclose: () => void;
  }

  let { report, run, onpick, onclose }: Props = $props();

  let session = $state(untrack(() => report.session));
  const loading = new Task<SessionReport>();
  const chosen = $derived(loading.value);
  // An imported log need not say when it began.
  const runs = $derived(
    chosen?.runs.filter(
      ({ id, started_at, seconds }) => (started_at || seconds) && id !== run.id,
    ) ?? [],
  );

  $effect(() => void loading.run(() => call('session', { session })));

  function pick(other: SessionRun) {
    onpick(other);
    onclose();
  }
</script>

<Dialog title="Overlay a run" broad {onclose}>
  <p class="text-soft">
    Its lines are drawn dashed on the same panels, with both measured windows starting together.
  </p>
  <Select
    aria-label="Session"
    class="shrink-0"
    data-focus
    choices={sessions.all.map(
      (it) => [it.session, `${it.name} · ${moment(it.started_at)}`] as const,
    )}
    bind:value={session}
  />
  <ProblemNote problem={loading.problem} />
  <div class="card h-72 overflow-auto">
    {#if chosen && runs.length}
      <table>
        <thead>
          <tr>
            <th>Contender</th>
            <th>Workload</th>
            {#each ['Clients', 'Repeat', 'Result'] as title (title)}<th class="number">
                {title}
              </th>{/each}
            <th>Limit</th>
          </tr>
        </thead>
        <tbody>
          {#each runs as other (other.id)}
            <tr class="hover:bg-well" onclick={() => pick({ report: chosen, run: other })}>
              <th scope="row">
                <button
                  type="button"
                  class="rounded text-left wrap-anywhere"
                  aria-label={runTitle(other)}
                >
                  {other.contender}
                </button>
              </th>
              <td class="wrap-anywhere">{workloadTitle(other)}</td>
              <td class="number">{count(other.clients)}</td>
              <td class="number">{other.repeat}</td>
              <td class="number font-semibold">
                {other.status === 'ok' ? headline(other) : outcomeOf(other)}
              </td>
              <td class="text-soft">{other.verdict && verdictLabels[other.verdict.kind]}</td>
            </tr>
          {/each}
        </tbody>
      </table>
    {:else if chosen}
      <p class="px-8 pt-30 text-center text-soft">
        No other run of this session has measurements. Pick another session.
      </p>
    {/if}
  </div>
  <Disclaimer cells={runs} />
</Dialog>

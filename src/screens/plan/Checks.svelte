<script lang="ts">
  import { Check as Tick, RefreshCw } from '@lucide/svelte';
  import type { Check, CheckedPlan, Problem } from '$lib/backend/types';
  import { groupBy } from '$lib/runs/matrix';
  import { needs, needVerbs } from '$lib/state/needs.svelte';
  import type { Task } from '$lib/state/task.svelte';
  import { counted } from '$lib/text/quantities';
  import Button from '$lib/ui/Button.svelte';
  import Note from '$lib/ui/Note.svelte';
  import ProblemNote from '$lib/ui/ProblemNote.svelte';
  import { checkMessage } from './changes';
  import { awaitsSqlApproval } from './sql/text';

  interface Props {
    checks: Task<CheckedPlan>;
    /** Why the checks do not run by themselves now. */
    paused?: string;
    oncheck: () => void;
  }

  let { checks, paused, oncheck }: Props = $props();

  const having = (outcome: Check['outcome']) =>
    (checks.value?.checks ?? []).filter(
      (check) => check.outcome === outcome && !awaitsSqlApproval(check),
    );
  const tally = $derived(
    [
      having('failed').length && `${having('failed').length} failed`,
      having('warning').length && counted(having('warning').length, 'warning'),
      `${having('passed').length} passed`,
    ]
      .filter(Boolean)
      .join(' · '),
  );

  async function supply(problem: Problem) {
    if (await needs.ask(problem)) oncheck();
  }
</script>

<section class="flex flex-col gap-2" aria-label="Checks">
  <div class="flex items-center gap-2">
    <h2 class="heading">Checks</h2>
    <p class="min-w-0 flex-1 truncate text-sm text-faint">
      {checks.value ? tally : checks.problem ? '' : (paused ?? 'Asking the servers…')}
    </p>
    <Button icon={RefreshCw} busy={checks.busy} onclick={oncheck}>Check again</Button>
  </div>
  <ProblemNote problem={checks.problem} />
  {#each [...having('failed'), ...having('warning')] as check, index (index)}
    {const { outcome, problem } = $derived(check)}
    <Note
      tone={outcome === 'failed' ? 'bad' : 'warn'}
      message={checkMessage(check)}
      advice={problem?.advice}
    >
      {#if problem?.need}
        <Button onclick={() => supply(problem)}>
          {needVerbs[problem.need.type]}
        </Button>
      {/if}
    </Note>
  {/each}
  {#if having('passed').length}
    <div class="card divide-y divide-line text-sm">
      {#each groupBy(having('passed'), (check) => check.subject) as [subject, passed] (subject)}
        <div class="flex gap-3 px-3 py-2">
          <h3 class="w-20 shrink-0 font-medium wrap-anywhere">{subject}</h3>
          <ul class="flex min-w-0 flex-col gap-0.5">
            {#each passed as { message }, index (index)}
              <li class="flex gap-1.5 wrap-anywhere text-soft">
                <Tick size={13} class="mt-0.5 shrink-0 text-good" />{message}
              </li>
            {/each}
          </ul>
        </div>
      {/each}
    </div>
  {/if}
</section>

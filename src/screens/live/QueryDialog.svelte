<script lang="ts">
  import type { RunReport, Summary } from '$lib/backend/types';
  import { amount, count } from '$lib/text/quantities';
  import Dialog from '$lib/ui/Dialog.svelte';
  import Disclaimer from '$lib/ui/Disclaimer.svelte';

  interface Props {
    run: RunReport;
    summary: Summary;
    /** The query whose plan is shown. Without one, all queries are listed. */
    plan: string | undefined;
    onclose: () => void;
  }

  let { run, summary, plan, onclose }: Props = $props();

  const rows = $derived(summary.queries?.each.filter(({ name }) => !plan || name === plan) ?? []);
</script>

<Dialog title={plan ? `Plan of ${plan}` : 'Queries'} broad={!!plan} wide {onclose}>
  <table>
    <thead>
      <tr>
        <th>Query</th>
        {#each ['Best, s', 'Mean, s', 'Executions', 'Timeouts', 'Rows'] as title (title)}
          <th class="number">{title}</th>
        {/each}
      </tr>
    </thead>
    <tbody>
      {#each rows as query (query.name)}
        <tr>
          <th scope="row" class="font-medium">{query.name}</th>
          <td class="number">{amount(query.best_seconds)}</td>
          <td class="number">{amount(query.mean_seconds)}</td>
          <td class="number">{count(query.executions)}</td>
          <td class={['number', query.timeouts > 0 && 'font-medium text-bad']}>
            {count(query.timeouts)}
          </td>
          <td class="number">{count(query.answer?.rows)}</td>
        </tr>
      {/each}
    </tbody>
  </table>
  {#if plan}<pre class="listing bg-well whitespace-pre">{run.plans.find(
        ({ query }) => query === plan,
      )?.plan}</pre>{/if}
  <Disclaimer cells={[run]} />
</Dialog>

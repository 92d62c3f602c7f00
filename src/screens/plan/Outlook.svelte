<script lang="ts">
  import type { Cell, Plan, Search } from '$lib/backend/types';
  import { groupBy, matrix, workloadTitle } from '$lib/runs/matrix';
  import { askedClients, searchedAmount } from '$lib/runs/peak';
  import { hasFixedLength } from '$lib/runs/shape';
  import { ABSENT, count, counted, diskSize, duration } from '$lib/text/quantities';
  import Disclaimer from '$lib/ui/Disclaimer.svelte';
  import Stat from '$lib/ui/Stat.svelte';
  import Unsafe from '$lib/ui/Unsafe.svelte';
  import { restartsOf } from './changes';

  let { plan }: { plan: Plan } = $props();

  /** With more, a cell has room only for its repeats, and the duration moves to the row's name. */
  const MOST_WIDE_COLUMNS = 4;

  const untimed = $derived(!plan.cells.every(hasFixedLength));
  const searches = $derived(
    groupBy(plan.cells, (cell) =>
      JSON.stringify([cell.contender, workloadTitle(cell), askedClients(cell)]),
    ).flatMap(([, [cell]]) => cell?.search ?? []),
  );
  const warmsUp = $derived(plan.cells.some(({ auto_warmup }) => auto_warmup));
  const time = $derived((searches.length ? '~' : warmsUp ? '≤ ' : '') + duration(plan.run_seconds));

  const outline = ({ over, from, to, expected_probes, probe_seconds }: Search) =>
    `from ${count(from)} to ${searchedAmount(over, to)}, with about ${counted(expected_probes, 'probe')} of ${duration(probe_seconds)}`;

  function measured([cell]: Cell[]) {
    if (!cell) return '';
    if (cell.work === null) return duration(cell.duration_seconds);
    return cell.work === 1 ? '1 query' : `${count(cell.work)} queries`;
  }

  const skipOf = (contender: string, workload: string) =>
    plan.skips.find((skip) => skip.contender === contender && skip.workload === workload)?.reason;

  const describe = (repeats: Cell[], wide: boolean) =>
    wide ? `${repeats.length} × ${measured(repeats)}` : `${repeats.length}×`;
</script>

<dl class="card flex flex-wrap divide-x divide-line" aria-label="Totals">
  <Stat label="Runs" value={count(plan.cells.length)} />
  {#if !untimed}
    <Stat label="Time, without loading" value={time} />
  {:else if plan.run_seconds}
    <Stat label="Time, without loading" value={time} unit="plus the queries" />
  {:else}
    <Stat label="Time" value={ABSENT} unit="until the queries end" />
  {/if}
  {#if restartsOf(plan)}<Stat label="Restarts" value={count(restartsOf(plan))} />{/if}
  {#each plan.targets as { target, disk_bytes, loads } (target)}
    {#if loads}<Stat
        label="Disk on {target}"
        value="~{diskSize(disk_bytes)}"
        unit={counted(loads, 'load')}
      />{/if}
  {/each}
</dl>

<section class="card max-h-[max(20rem,100vh-30rem)] overflow-auto" aria-label="Matrix">
  {#each matrix(plan.cells) as block (block.title)}
    {const wide = $derived(block.clients.length <= MOST_WIDE_COLUMNS)}
    <table class="border-line not-first:border-t">
      <thead>
        <tr>
          <th class="pt-2.5 text-sm font-semibold whitespace-normal text-ink">
            {block.title}
            {#if !wide}<span class="text-xs font-normal text-faint">by clients</span>{/if}
          </th>
          {#each block.clients as clients (clients)}
            <th class="w-px px-0.5 pt-2.5 text-center last:pr-2.5">
              {!wide
                ? clients
                : typeof clients === 'string'
                  ? 'peak clients'
                  : counted(clients, 'client')}
            </th>
          {/each}
        </tr>
      </thead>
      <tbody>
        {#each block.rows as row (row.contender)}
          {const skip = $derived(skipOf(row.contender, block.title))}
          <tr>
            <th scope="row" class={['min-w-32 wrap-anywhere', skip && 'text-faint']}>
              {row.contender}
              <Unsafe settings={row.unsafe} />
              {#if !wide}<span class="text-xs whitespace-nowrap text-faint">
                  {measured(row.columns.flat())}
                </span>{/if}
              {#if skip}<p class="text-xs font-normal">{skip}</p>{/if}
            </th>
            {#each row.columns as repeats, column (column)}
              <td class="px-0.5 last:pr-2.5">
                <p
                  class={[
                    'rounded px-1.5 py-0.5 text-center text-xs whitespace-nowrap tabular-nums',
                    !repeats.length
                      ? 'text-faint'
                      : skip
                        ? 'bg-well text-faint'
                        : 'bg-accent/10 text-accent',
                  ]}
                >
                  {!repeats.length ? ABSENT : skip ? 'skipped' : describe(repeats, wide)}
                </p>
              </td>
            {/each}
          </tr>
        {/each}
      </tbody>
    </table>
  {/each}
</section>
{#if searches.length || warmsUp}
  <p class="-mt-2 px-0.5 text-xs text-faint" aria-label="Estimate">
    {#each groupBy(searches, outline) as [text, alike] (text)}
      {`The time includes ${alike.length > 1 ? `${alike.length} searches, each` : 'a search'} ${text}. `}
    {/each}
    {#if warmsUp}Each automatic warm-up is counted at its cap, and may end sooner.{/if}
  </p>
{/if}
<Disclaimer cells={plan.cells} class="-mt-2" />

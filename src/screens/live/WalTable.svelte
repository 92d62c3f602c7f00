<script lang="ts">
  import type { WalTable } from '$lib/backend/types';
  import { amount, count, diskSize } from '$lib/text/quantities';

  let { wal }: { wal: WalTable } = $props();

  const columns = $derived([
    ['Writes', count(wal.writes)],
    ['Writes/s', amount(wal.writes_per_second)],
    ['Syncs', count(wal.syncs)],
    ['Total time, ms', amount(wal.time_ms)],
    ['Mean write, ms', amount(wal.mean_ms)],
    ['Concurrency', amount(wal.concurrency)],
    ['Written', diskSize(wal.bytes)],
    ['Per write', diskSize(wal.bytes_per_write)],
  ]);
</script>

<section class="card pt-2" aria-label="WAL table">
  <h2 class="px-3 text-sm font-semibold">
    WAL <span class="ml-1 text-xs font-normal text-faint">
      of the primary, over the measured window
    </span>
  </h2>
  <table class="table-fixed">
    <thead>
      <tr>
        {#each columns as [title] (title)}<th class="px-3">{title}</th>{/each}
      </tr>
    </thead>
    <tbody>
      <tr class="border-0">
        {#each columns as [title, text] (title)}
          <td class="px-3 pt-0 text-base font-medium tabular-nums">{text}</td>
        {/each}
      </tr>
    </tbody>
  </table>
  {#if wal.untimed}<p class="px-3 pb-2 text-sm wrap-anywhere text-soft">
      <span class="font-medium text-ink">No times.</span>
      {wal.untimed}
    </p>{/if}
  {#if wal.latency}
    <div class="border-t border-line px-3 pt-2 pb-2.5">
      <h3 class="mb-1 text-xs font-medium text-faint">{wal.latency.title}</h3>
      <dl class="grid grid-cols-[repeat(auto-fit,minmax(4.5rem,1fr))] gap-x-4 gap-y-2 text-sm">
        {#each wal.latency.buckets as [label, share], index (index)}
          <div>
            <dt class="truncate text-xs text-soft" title={label}>{label}</dt>
            <dd class={['tabular-nums', share ? 'font-medium' : 'text-faint']}>
              {amount(share * 100)}%
              <div class="mt-0.5 h-1 rounded-full bg-well">
                <div class="h-full rounded-full bg-accent" style:width="{share * 100}%"></div>
              </div>
            </dd>
          </div>
        {/each}
      </dl>
    </div>
  {/if}
</section>

<script lang="ts">
  import type { RunReport, RunStatus } from '$lib/backend/types';
  import { matrix } from '$lib/runs/matrix';
  import { outcomeOf } from '$lib/runs/status';
  import { compact, counted } from '$lib/text/quantities';
  import { verdictLabels } from '$lib/text/verdicts';
  import Unsafe from '$lib/ui/Unsafe.svelte';

  interface Props {
    runs: RunReport[];
    shown: string;
    onpick: (run: RunReport) => void;
  }

  let { runs, shown, onpick }: Props = $props();

  const MOST_COLUMNS_WITH_NUMBERS = 5;
  const looks: Record<RunStatus, [classes: string, sign: string]> = {
    pending: ['bg-well', ''],
    running: ['bg-action text-white', '•••'],
    ok: ['bg-accent/14', '✓'],
    failed: ['bg-bad/15 text-bad', '×'],
    interrupted: ['bg-warn/15 text-warn', '!'],
    skipped: ['bg-well text-faint', '–'],
  };

  const reveal = (cell: HTMLElement) => cell.scrollIntoView({ block: 'nearest' });

  const brief = (run: RunReport) =>
    run.status === 'ok' ? compact(run.tps) : run.failure === 'out_of_memory' && 'OOM';

  const describe = (run: RunReport) =>
    `${run.contender}, ${counted(run.clients, 'client')}, repeat ${run.repeat}: ${outcomeOf(run)}`;

  const tooltip = (run: RunReport) => [
    describe(run),
    ...(run.verdict ? [`Limit: ${verdictLabels[run.verdict.kind]}`] : []),
    ...run.warnings.map(({ message }) => message),
  ];
</script>

<section class="card flex min-h-0 flex-col" aria-label="Matrix">
  <h2 class="flex items-baseline gap-1.5 px-3 pt-2 text-sm font-semibold">
    Matrix <span class="text-xs font-normal text-faint">TPS by clients, one cell a run</span>
  </h2>
  <div class="flex flex-col gap-3 overflow-auto p-3 pt-2">
    {#each matrix(runs) as block (block.title)}
      {const numbered = $derived(block.clients.length <= MOST_COLUMNS_WITH_NUMBERS)}
      <div class="text-xs">
        <h3 class="font-medium wrap-anywhere">{block.title}</h3>
        <div class="flex gap-0.75 border-b border-line pb-0.5 text-faint">
          {#each block.clients as clients (clients)}
            <span class={['min-w-4 flex-1 text-center', !numbered && 'text-[9px]']}>{clients}</span>
          {/each}
        </div>
        {#each block.rows as row (row.contender)}
          <p class="mt-1.5 mb-0.5 wrap-anywhere text-soft">
            {row.contender}
            <Unsafe settings={row.unsafe} />
          </p>
          <div class="flex gap-0.75">
            {#each row.columns as repeats, column (column)}
              <div class="flex min-w-4 flex-1 flex-col gap-0.75">
                {#each repeats as run (run.id)}
                  {const [classes, sign] = $derived(looks[run.status])}
                  <button
                    class={[
                      'relative h-5 scroll-m-8 overflow-hidden rounded-sm tabular-nums hover:ring-1 hover:ring-edge aria-[current]:ring-2 aria-[current]:ring-accent',
                      classes,
                    ]}
                    aria-label={describe(run)}
                    title={tooltip(run).join('\n')}
                    aria-current={run.id === shown || undefined}
                    onclick={() => onpick(run)}
                    {@attach run.id === shown && reveal}
                  >
                    {(numbered && brief(run)) || sign}
                    {#if run.status === 'ok' && run.warnings.length}<span
                        class="absolute -top-1.25 -right-1.25 size-2.5 rotate-45 bg-warn/70"
                      ></span>{/if}
                  </button>
                {/each}
              </div>
            {/each}
          </div>
        {/each}
      </div>
    {/each}
  </div>
</section>

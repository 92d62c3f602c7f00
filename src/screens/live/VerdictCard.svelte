<script lang="ts">
  import {
    Activity,
    ArrowDownRight,
    CircleHelp,
    Cpu,
    DatabaseBackup,
    Feather,
    Gauge,
    HardDrive,
    Laptop,
    Lock,
    MemoryStick,
    Network,
    ScrollText,
    type LucideIcon,
  } from '@lucide/svelte';
  import type { Finding, Verdict, VerdictKind } from '$lib/backend/types';
  import { verdictLabels } from '$lib/text/verdicts';

  interface Props {
    verdict: Verdict | null | undefined;
    findings: Finding[];
    /** Whether the verdict is of the last seconds, rather than of the whole run. */
    live: boolean;
    /** The ids of the panels on the screen. */
    panels: string[];
    onshow: (panel: string) => void;
  }

  let { verdict, findings, live, panels, onshow }: Props = $props();

  const icons: Record<VerdictKind, LucideIcon> = {
    cpu: Cpu,
    cpu_quota: Gauge,
    disk: HardDrive,
    log_flush: ScrollText,
    memory: MemoryStick,
    network: Network,
    locks: Lock,
    replication: DatabaseBackup,
    load_generator: Laptop,
    underloaded: Feather,
    unknown: CircleHelp,
  };
  const kind = $derived(verdict?.kind ?? 'unknown');
  const Icon = $derived(icons[kind]);
  // A run that measures our own client says little about the database.
  const tone = $derived(
    kind === 'unknown'
      ? 'bg-well text-soft'
      : kind === 'load_generator'
        ? 'bg-warn/15 text-warn'
        : 'bg-accent/12 text-accent',
  );
  const [, lead = '', rest = ''] = $derived(
    /^([^:]{1,40}:)?(.*)$/s.exec(verdict?.summary ?? '') ?? [],
  );
</script>

{#snippet pointer(Sign: LucideIcon, ink: string, text: string, panel: string | null)}
  <li class="flex gap-1.5">
    <Sign
      size={13}
      class="mt-0.5 shrink-0 {panel && panels.includes(panel) ? ink : 'text-faint'}"
    />
    {#if panel && panels.includes(panel)}
      <button
        class="cursor-pointer rounded text-left wrap-anywhere underline decoration-edge underline-offset-2 select-text hover:text-accent hover:decoration-accent"
        title="Show its panel"
        onclick={() => onshow(panel)}
      >
        {text}
      </button>
    {:else}
      <span class="wrap-anywhere">{text}</span>
    {/if}
  </li>
{/snippet}

{#if verdict || live || findings.length}
  <section class="card" aria-label="Verdict">
    <!-- While live it has room for most verdicts, so that the panels keep still. -->
    <div class={['flex gap-3 px-3 py-2.5', live && 'min-h-26']}>
      <span
        class={['grid size-9 shrink-0 place-content-center rounded-lg', tone]}
        role="img"
        aria-label={verdictLabels[kind]}
        title={verdictLabels[kind]}
      >
        <Icon size={19} strokeWidth={1.75} />
      </span>
      <div class="min-w-0 flex-6">
        {#if verdict}
          <p class="text-[14px] leading-5 wrap-anywhere">
            <b class="font-semibold">{lead}</b>{rest}
          </p>
          {#if verdict.next}
            <p class="mt-0.5 text-sm wrap-anywhere text-soft">
              <span class="font-medium text-ink">Next:</span>
              {verdict.next}
            </p>
          {/if}
        {:else}
          <p class="text-[14px] leading-9 text-soft">
            {live ? 'The verdict follows after the first seconds.' : 'This run has no verdict.'}
          </p>
        {/if}
      </div>
      {#if verdict?.evidence.length}
        <div class="min-w-0 flex-5 border-l border-line pl-3">
          <h2 class="text-xs text-faint">
            Evidence, over {live ? 'the last seconds' : 'the measured window'}
          </h2>
          <ul class="text-sm" aria-label="Evidence">
            {#each verdict.evidence as { text, panel }, index (index)}
              {@render pointer(ArrowDownRight, 'text-accent', text, panel)}
            {/each}
          </ul>
        </div>
      {/if}
    </div>
    {#if findings.length}
      <ul
        class="flex flex-col gap-0.5 border-t border-line px-3 py-1.5 text-sm"
        aria-label="Findings"
      >
        {#each findings as { message, panel }, index (index)}
          {@render pointer(Activity, 'text-warn', message, panel)}
        {/each}
      </ul>
    {/if}
  </section>
{/if}

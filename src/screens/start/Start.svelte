<script lang="ts">
  import { Activity, ChartLine, Database, SlidersHorizontal } from '@lucide/svelte';
  import { call } from '$lib/backend/call';
  import type { Installation, Plan, Profile } from '$lib/backend/types';
  import { catalog } from '$lib/state/catalog.svelte';
  import { go, openLive } from '$lib/state/navigation.svelte';
  import { sessions } from '$lib/state/sessions.svelte';
  import { Task } from '$lib/state/task.svelte';
  import { counted, duration } from '$lib/text/quantities';
  import Button from '$lib/ui/Button.svelte';
  import ProblemNote from '$lib/ui/ProblemNote.svelte';
  import QuickStartButton from '$lib/ui/QuickStartButton.svelte';
  import References from '../import/References.svelte';
  import Gallery from '../studies/Gallery.svelte';

  const steps = [
    {
      screen: 'targets',
      icon: Database,
      title: 'Add targets',
      text: 'PostgreSQL, MySQL, MariaDB or SQLite, and their machines over SSH.',
    },
    {
      screen: 'plan',
      icon: SlidersHorizontal,
      title: 'Plan a matrix',
      text: 'Contenders, workloads and client counts, checked before they run.',
    },
    {
      screen: 'live',
      icon: Activity,
      title: 'Watch it live',
      text: 'Throughput and latency beside CPU, disk and network.',
    },
    {
      screen: 'figures',
      icon: ChartLine,
      title: 'Save a figure',
      text: 'A sharp PNG with its conditions printed inside.',
    },
  ] as const;

  const quick = new Task<{ profile: Profile; plan: Plan }>();
  quick.run(async () => {
    const profile = await call('quick_start', {});
    return { profile, plan: await call('plan', { profile }) };
  });
  const installed = new Task<Installation[]>();
  installed.run(() => call('installations', { machine: 'local' }));
  const postgres = $derived(installed.value?.find(({ engine }) => engine === 'postgres'));
</script>

<div class="flex flex-1 overflow-auto px-8 py-4">
  <div class="m-auto flex w-full max-w-5xl flex-col gap-4">
    <header>
      <h1 class="text-3xl font-semibold tracking-tight">DB Dyno</h1>
      <p class="mt-1.5 text-[15px] text-soft">
        Benchmark databases, and leave with numbers that you can defend.
      </p>
    </header>

    <section class="card divide-y divide-line" aria-label="Quick start">
      <div class="flex items-center gap-8 p-6">
        <div class="flex min-w-0 flex-1 flex-col gap-1">
          <p class="text-sm font-medium text-accent">Quick start · no server needed</p>
          {#if quick.value}
            {const { profile, plan } = $derived(quick.value)}
            <h2 class="text-lg font-semibold">{profile.name}</h2>
            <p class="text-soft">
              A real comparison on this machine: {counted(plan.cells.length, 'run')} in about
              {duration(plan.run_seconds)}, ending on a figure.
            </p>
          {/if}
          <ProblemNote problem={quick.problem} />
        </div>
        {#if sessions.running}
          {const { session } = $derived(sessions.running)}
          <Button icon={Activity} onclick={() => openLive(session)}>
            Watch the running session
          </Button>
        {:else}
          <QuickStartButton look="primary" />
        {/if}
      </div>
      {#if postgres}
        <div class="flex items-center gap-8 px-6 py-4">
          <div class="min-w-0 flex-1">
            <h2 class="font-medium">{postgres.engine_name} {postgres.version} is installed here</h2>
            <p class="text-sm text-soft">
              Run a comparison on a private, throw-away server. Your own are not touched.
            </p>
          </div>
          <QuickStartButton request="postgres_quick_start" />
        </div>
      {/if}
    </section>

    <Gallery />

    <section>
      <h2 class="heading mb-2.5">With your own databases</h2>
      <ol class="grid grid-cols-4 gap-3">
        {#each steps as step, index (step.screen)}
          <li class="flex">
            <button
              class="card flex flex-1 flex-col items-start gap-1 p-4 text-left hover:border-edge"
              onclick={() => go(step.screen)}
            >
              <step.icon size={18} strokeWidth={1.75} class="mb-2 text-faint" />
              <span class="font-medium">{index + 1}. {step.title}</span>
              <span class="text-sm text-soft">{step.text}</span>
            </button>
          </li>
        {/each}
      </ol>
    </section>

    <References />

    <p class="text-sm wrap-anywhere text-faint">
      Version {catalog.about?.version} · Results are kept in {catalog.about?.data_folder}
    </p>
  </div>
</div>

<script lang="ts">
  import { SlidersHorizontal } from '@lucide/svelte';
  import { call } from '$lib/backend/call';
  import type { Installation, MappedStudy, Plan, Scale, Study } from '$lib/backend/types';
  import { replaceDraft } from '$lib/state/draft.svelte';
  import { go } from '$lib/state/navigation.svelte';
  import { preferences } from '$lib/state/preferences.svelte';
  import { Task } from '$lib/state/task.svelte';
  import { counted, diskSize, duration } from '$lib/text/quantities';
  import Button from '$lib/ui/Button.svelte';
  import ProblemNote from '$lib/ui/ProblemNote.svelte';
  import Segments from '$lib/ui/Segments.svelte';
  import { Launch } from '../plan/launch.svelte';
  import RunButton from '../plan/RunButton.svelte';
  import { choicesOf, choose } from './choices';
  import { detectedEngines } from './detection';
  import MakeMissing, { making } from './MakeMissing.svelte';
  import TargetChoices from './TargetChoices.svelte';

  let { study }: { study: Study } = $props();

  const launch = new Launch(true);
  const mapping = new Task<MappedStudy & { plan?: Plan }>();
  const installed = new Task<Installation[]>();
  let withoutLimits = $state(false);
  const { scale } = $derived(preferences.studies);
  const size = $derived(study[scale]);
  const key = $derived(`${study.letter} ${scale}`);
  const mapped = $derived(mapping.problem ? undefined : mapping.value);
  const profile = $derived(mapping.busy || making.busy ? null : mapped?.profile);
  const vacant = $derived(
    size.targets.filter(({ contenders }) =>
      contenders.every(
        (name) => mapping.value?.mappings[name]?.target === null && !(name in choicesOf(key)),
      ),
    ),
  );
  const scales = $derived<[Scale, string][]>([
    ['laptop', `Laptop scale · ${duration(study.laptop.run_seconds)}`],
    ['published', `Published scale · ${duration(study.published.run_seconds)}`],
  ]);

  installed.run(() => call('installations', { machine: 'local' }));

  $effect(() => {
    const order = {
      study: study.letter,
      scale,
      targets: choicesOf(key),
      engines: detectedEngines(),
      without_limits: withoutLimits,
    };
    launch.starting.reset();
    mapping.run(async () => {
      const answer = await call('map_study', { order });
      const { profile } = answer;
      return { ...answer, plan: profile ? await call('plan', { profile }) : undefined };
    });
  });

  function plan() {
    if (profile) replaceDraft(profile);
    go('plan');
  }
</script>

<div class="flex min-w-0 flex-1 flex-col">
  <div class="flex-1 overflow-auto p-5">
    <div class="flex max-w-5xl flex-col gap-3">
      <header class="flex items-start gap-6">
        <div class="min-w-0 flex-1">
          <h2 class="text-lg leading-6 font-semibold">{study.title}</h2>
          <p class="mt-0.5 text-sm text-faint">{study.credit}</p>
        </div>
        <Segments label="Scale" choices={scales} bind:value={preferences.studies.scale} />
      </header>
      <p class="mb-1 max-w-3xl text-soft">{size.description}</p>
      {#if size.has_limits}
        <label class="-mt-1 mb-1 flex items-center gap-1.5 self-start text-soft">
          <input type="checkbox" bind:checked={withoutLimits} />
          Run without the limit, where you lack root
        </label>
      {/if}
      <ProblemNote problem={installed.problem} />
      {#if scale === 'laptop' && installed.value}
        <MakeMissing {key} {vacant} installed={installed.value} />
      {/if}
      {#each size.targets as wanted (wanted)}
        <TargetChoices
          {wanted}
          mappings={mapping.value?.mappings ?? {}}
          isInstalled={!!installed.value?.some(({ engine }) => engine === wanted.engine)}
          onchoose={(contenders, target) => choose(key, contenders, target)}
        />
      {/each}
    </div>
  </div>
  <footer class="flex flex-col gap-2 border-t border-line bg-card px-5 py-3">
    <ProblemNote problem={mapping.problem ?? launch.starting.problem} />
    <div class="flex items-center gap-2">
      <p class="min-w-0 flex-1 tabular-nums" aria-label="Totals">
        {#if mapped?.plan && mapped.profile}
          {const { cells, run_seconds, targets } = $derived(mapped.plan)}
          <span class="font-medium">
            {mapped.profile.contenders.length} of
            {counted(Object.keys(mapped.mappings).length, 'contender')}
          </span>
          <span class="text-soft">
            · {counted(cells.length, 'run')} · about {duration(run_seconds)} without loading · about
            {diskSize(targets.reduce((sum, { disk_bytes }) => sum + disk_bytes, 0))} of data
          </span>
        {:else if mapped}
          <span class="text-soft">Give at least one contender a target.</span>
        {/if}
      </p>
      <Button icon={SlidersHorizontal} disabled={!profile} onclick={plan}>Open in Plan</Button>
      <RunButton {launch} profile={profile ?? undefined} />
    </div>
  </footer>
</div>

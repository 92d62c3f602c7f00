<script lang="ts">
  import { ChartLine, ImageDown } from '@lucide/svelte';
  import { call } from '$lib/backend/call';
  import { savePng } from '$lib/backend/files';
  import type { FigureData } from '$lib/backend/types';
  import { figurePng } from '$lib/charts/figure';
  import FigurePreview from '$lib/charts/FigurePreview.svelte';
  import FigureTable from '$lib/charts/FigureTable.svelte';
  import { paletteFor } from '$lib/charts/palette';
  import { searchSessions } from '$lib/runs/search';
  import { go } from '$lib/state/navigation.svelte';
  import { notices } from '$lib/state/notices.svelte';
  import { preferences } from '$lib/state/preferences.svelte';
  import { sessions } from '$lib/state/sessions.svelte';
  import { Task } from '$lib/state/task.svelte';
  import { counted } from '$lib/text/quantities';
  import Button from '$lib/ui/Button.svelte';
  import Empty from '$lib/ui/Empty.svelte';
  import Header from '$lib/ui/Header.svelte';
  import ProblemNote from '$lib/ui/ProblemNote.svelte';
  import QuickStartButton from '$lib/ui/QuickStartButton.svelte';
  import SearchBox from '$lib/ui/SearchBox.svelte';
  import Segments from '$lib/ui/Segments.svelte';
  import Controls from './Controls.svelte';
  import SessionPicks from './SessionPicks.svelte';

  const views = [
    ['figure', 'Figure'],
    ['table', 'Table'],
  ] as const;
  const choices = preferences.figure;
  const proposal = new Task<FigureData>();
  let query = $state('');
  let view = $state<'figure' | 'table'>('figure');
  let saving = $state(false);

  const drawable = $derived(sessions.all.filter((listing) => listing.runs_ok > 0));
  // Oldest first, so that adding a newer session leaves the earlier lines their colours.
  const runs = $derived(
    drawable.toReversed().flatMap(({ session }) => choices.picks[session] ?? []),
  );
  const palette = $derived(paletteFor(choices.background === 'dark'));
  const figure = $derived(
    proposal.value && !proposal.problem
      ? {
          ...proposal.value,
          title: choices.title.trim() || proposal.value.title,
          subtitle: choices.subtitle.trim() || proposal.value.subtitle,
        }
      : undefined,
  );

  $effect(() => {
    if (!runs.length) return proposal.reset();
    const { measure, against } = choices;
    proposal.run(() => call('figure', { figure: { runs, measure, against } }));
  });

  async function save(shown: FigureData) {
    saving = true;
    await notices.saving(async () => savePng(shown.title, await figurePng(shown, palette)));
    saving = false;
  }
</script>

<Header title="Figures" about="What you see is what is saved">
  {#if figure}<Segments label="View" choices={views} bind:value={view} />{/if}
  <Button
    look="primary"
    icon={ImageDown}
    disabled={!figure || proposal.busy}
    busy={saving}
    onclick={() => figure && save(figure)}
  >
    Save PNG
  </Button>
</Header>

{#if drawable.length}
  <div class="flex min-h-0 flex-1">
    <aside class="flex w-72 shrink-0 flex-col border-r border-line">
      <Controls proposal={proposal.value} />
      <div class="flex flex-col gap-2 border-t border-line p-3 pb-1">
        <div class="flex items-baseline gap-2 text-sm">
          <h2 class="heading">Runs</h2>
          <p class="flex-1 text-faint">{counted(runs.length, 'run')} picked</p>
          {#if runs.length}
            <button class="rounded font-medium text-accent" onclick={() => (choices.picks = {})}>
              Clear
            </button>
          {/if}
        </div>
        <SearchBox label="Search sessions" bind:value={query} />
      </div>
      <ul class="flex flex-col gap-1 overflow-auto p-2" aria-label="Runs">
        {#each searchSessions(drawable, query) as listing (listing.session)}
          <SessionPicks {listing} />
        {:else}
          <li class="p-2 text-sm text-faint">No session matches. Try fewer words.</li>
        {/each}
      </ul>
    </aside>
    <div class="flex min-w-0 flex-1 flex-col overflow-y-scroll p-5 *:shrink-0">
      <ProblemNote problem={proposal.problem} />
      {#if figure && view === 'figure'}
        <FigurePreview {figure} {palette} />
      {:else if figure}
        <div class="card pb-3">
          <FigureTable {figure} />
          {#each [...figure.caveats, ...figure.conditions] as text, index (index)}
            <p class="px-2.5 pt-2 text-sm text-soft">{text}</p>
          {/each}
        </div>
      {:else if !runs.length}
        <Empty
          icon={ChartLine}
          title="Pick the runs to draw"
          advice="Tick a session on the left, or open it to pick single lines and runs. Runs of different sessions can share a figure."
        />
      {/if}
    </div>
  </div>
{:else}
  <Empty
    icon={ChartLine}
    title="Nothing to draw yet"
    advice="A figure is made of finished runs. Run a plan, or get a first one in a minute."
  >
    <Button look="primary" onclick={() => go('plan')}>Go to Plan</Button>
    <QuickStartButton />
  </Empty>
{/if}

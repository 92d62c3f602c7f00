<script lang="ts">
  import { Archive, FileUp, Trash } from '@lucide/svelte';
  import { onMount } from 'svelte';
  import { asProblem } from '$lib/backend/call';
  import { searchSessions } from '$lib/runs/search';
  import { deleted } from '$lib/state/deleted.svelte';
  import { importing } from '$lib/state/importing.svelte';
  import { go, navigation } from '$lib/state/navigation.svelte';
  import { notices } from '$lib/state/notices.svelte';
  import { sessions } from '$lib/state/sessions.svelte';
  import { counted, moment } from '$lib/text/quantities';
  import Button from '$lib/ui/Button.svelte';
  import Empty from '$lib/ui/Empty.svelte';
  import Gradual from '$lib/ui/Gradual.svelte';
  import Header from '$lib/ui/Header.svelte';
  import ProblemNote from '$lib/ui/ProblemNote.svelte';
  import QuickStartButton from '$lib/ui/QuickStartButton.svelte';
  import Runner from '$lib/ui/Runner.svelte';
  import SearchBox from '$lib/ui/SearchBox.svelte';
  import Status from '$lib/ui/Status.svelte';
  import Tag from '$lib/ui/Tag.svelte';
  import Unsafe from '$lib/ui/Unsafe.svelte';
  import DeletedDialog from './DeletedDialog.svelte';
  import SessionDetail from './SessionDetail.svelte';

  let query = $state('');
  let showsDeleted = $state(false);
  const found = $derived(searchSessions(sessions.all, query));
  const open = $derived(
    found.find(({ session }) => session === navigation.listedSession) ?? found[0],
  );

  onMount(() => void deleted.refresh().catch((error) => notices.report(asProblem(error))));
</script>

<Header title="Sessions" about="Every execution of a plan, kept with its conditions">
  {#if deleted.all.length}
    <Button look="quiet" icon={Trash} onclick={() => (showsDeleted = true)}>
      Recently deleted ({deleted.all.length})
    </Button>
  {/if}
  <Button icon={FileUp} shortcut="import" onclick={() => importing.add([])}>Import results</Button>
</Header>

{#if sessions.listing.problem}
  <div class="p-4"><ProblemNote problem={sessions.listing.problem} /></div>
{/if}
{#if sessions.all.length}
  <div class="flex min-h-0 flex-1">
    <aside class="flex w-72 shrink-0 flex-col border-r border-line 2xl:w-96">
      <div class="p-3 pb-2">
        <SearchBox label="Search names, tags and notes" bind:value={query} />
      </div>
      <ul class="flex flex-col gap-1 overflow-auto p-3 pt-1" aria-label="Sessions">
        <Gradual items={found} key={({ session }) => session} reach={open}>
          {#snippet row(listing)}
            <li>
              <button
                class="flex w-full gap-2 rounded-lg border border-transparent p-2.5 text-left hover:bg-well aria-[current]:border-line aria-[current]:bg-card"
                aria-current={listing === open || undefined}
                onclick={() => (navigation.listedSession = listing.session)}
              >
                <span class="flex h-5"><Status status={listing.status} iconOnly /></span>
                <span class="flex min-w-0 flex-col gap-0.5">
                  <span class="line-clamp-2 font-medium wrap-anywhere">{listing.name}</span>
                  <span class="truncate text-sm text-soft">
                    {listing.contenders
                      .filter((name) => !listing.unsafe_contenders.includes(name))
                      .join(' · ')}
                  </span>
                  {#if listing.unsafe_contenders.length}
                    <span class="flex gap-1.5 text-sm text-soft">
                      <span class="truncate">{listing.unsafe_contenders.join(' · ')}</span>
                      <Unsafe settings />
                    </span>
                  {/if}
                  <span class="text-xs text-faint">
                    {moment(listing.started_at)} · {listing.runs_ok} of {counted(
                      listing.runs,
                      'run',
                    )}
                    {#if listing.runs_failed}<span class="inline-block text-bad">
                        · {listing.runs_failed} failed
                      </span>{/if}
                  </span>
                  {#if listing.tags.length || listing.handover}
                    <span class="mt-1 flex flex-wrap gap-1">
                      <Runner handover={listing.handover} />
                      {#each listing.tags as text, index (index)}<Tag {text} />{/each}
                    </span>
                  {/if}
                </span>
              </button>
            </li>
          {/snippet}
        </Gradual>
      </ul>
    </aside>
    <div class="flex min-w-0 flex-1 flex-col gap-4 overflow-auto p-5 *:shrink-0">
      {#each open ? [open] : [] as listing (listing.session)}
        <SessionDetail {listing} />
      {:else}
        <Empty icon={Archive} title="No session matches" advice="Try fewer or shorter words.">
          <Button onclick={() => (query = '')}>Clear the search</Button>
        </Empty>
      {/each}
    </div>
  </div>
{:else}
  <Empty
    icon={Archive}
    title="No sessions yet"
    advice="Each plan that you run is kept here, with its results, hardware and settings."
  >
    <Button look="primary" onclick={() => go('plan')}>Go to Plan</Button>
    <QuickStartButton />
  </Empty>
{/if}

{#if showsDeleted}<DeletedDialog onclose={() => (showsDeleted = false)} />{/if}

<script lang="ts">
  import { CircleCheck, LoaderCircle, RefreshCw, TriangleAlert, X } from '@lucide/svelte';
  import type { Leftover, Problem } from '$lib/backend/types';
  import { needs, needVerbs } from '$lib/state/needs.svelte';
  import { undo } from '$lib/state/undo.svelte';
  import Button from '$lib/ui/Button.svelte';
  import Confirm from '$lib/ui/Confirm.svelte';

  const ROW = 'flex min-h-10 items-center gap-2.5 border-b py-1.5 pr-3 pl-5 text-sm';

  let forgetting = $state.raw<Leftover>();
  const list = (leftovers: Leftover[]) => leftovers.map(({ what }) => what).join(' · ');

  async function retry(problem: Problem | null | undefined) {
    if (!problem?.need || (await needs.ask(problem))) await undo.restore();
  }
</script>

{#snippet words(title: string, what: string, problem?: Problem | null)}
  <div class="min-w-0 flex-1 wrap-anywhere">
    <p><span class="font-semibold">{title}</span> {what}</p>
    {#if problem}
      <p class="whitespace-pre-line text-soft">{problem.message} {problem.advice}</p>
    {/if}
  </div>
{/snippet}

{#snippet failure(title: string, problem: Problem | null | undefined, leftover?: Leftover)}
  <div class="{ROW} border-warn/25 bg-warn-wash" role="alert">
    <TriangleAlert size={15} class="shrink-0 text-warn" />
    {@render words(title, leftover?.what ?? '', problem)}
    <Button icon={problem?.need ? undefined : RefreshCw} onclick={() => retry(problem)}>
      {problem?.need ? needVerbs[problem.need.type] : 'Try again'}
    </Button>
    {#if leftover}<Button look="quiet" onclick={() => (forgetting = leftover)}>Forget</Button>{/if}
  </div>
{/snippet}

<section class="max-h-52 shrink-0 overflow-auto" aria-label="Undo">
  {#if undo.restored.length}
    <div class="{ROW} border-good/25 bg-good-wash" role="status">
      <CircleCheck size={15} class="shrink-0 text-good" />
      {@render words('Put back after an earlier session.', list(undo.restored))}
      <Button look="quiet" icon={X} label="Dismiss" onclick={() => (undo.restored = [])} />
    </div>
  {/if}
  {#if undo.restoring}
    <div class="{ROW} border-line bg-well" role="status">
      <LoaderCircle size={15} class="shrink-0 text-accent motion-safe:animate-spin" />
      {@render words('Putting back what an earlier session left changed…', list(undo.left))}
    </div>
  {:else}
    {#each undo.left as leftover (leftover.id)}
      {@render failure('Still changed.', leftover.problem ?? undo.problem, leftover)}
    {:else}
      {#if undo.problem}
        {@render failure('Could not look for settings that were left changed.', undo.problem)}
      {/if}
    {/each}
  {/if}
</section>

{#if forgetting}
  {const leftover = $derived(forgetting)}
  <Confirm
    title="Forget this change?"
    verb="Forget it"
    action={() => undo.forget(leftover)}
    onclose={() => (forgetting = undefined)}
  >
    <span class="mb-1.5 block font-medium wrap-anywhere text-ink">{leftover.what}</span>
    DB Dyno will never put this back, and the old values are lost. Forget it only if the server is gone,
    or you have mended it by hand.
  </Confirm>
{/if}

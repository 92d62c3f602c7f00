<script lang="ts">
  import { untrack } from 'svelte';
  import type { KnobInfo } from '$lib/backend/types';
  import { Task } from '$lib/state/task.svelte';
  import { describeDomain, describeRefusal, knobText } from '$lib/text/knobs';
  import Scope from '$lib/ui/Scope.svelte';
  import type { KnobCatalogue } from './catalogue.svelte';

  interface Props {
    label: string;
    name: string;
    catalogue: KnobCatalogue;
    onpick: () => void;
  }

  let { label, name = $bindable(), catalogue, onpick }: Props = $props();

  const SEARCH_DELAY_MS = 150;

  const id = $props.id();
  const search = new Task<{ query: string; knobs: KnobInfo[] }>();
  const useless = (knob: KnobInfo) => Number(!!knob.refusal && knob.name !== search.value?.query);
  const found = $derived(
    search.problem ? [] : (search.value?.knobs ?? []).toSorted((a, b) => useless(a) - useless(b)),
  );
  let open = $state(false);
  /** Enter takes the best match only once the list is for what was typed. */
  let active = $derived(name.trim() && search.value?.query === name && found.length ? 0 : -1);

  $effect(() => {
    if (!open) return untrack(() => search.reset());
    const query = name;
    const ask = async () => ({ query, knobs: await catalogue.search(query) });
    const timer = setTimeout(() => search.run(ask), query ? SEARCH_DELAY_MS : 0);
    return () => clearTimeout(timer);
  });

  function pick(knob: KnobInfo) {
    name = knob.name;
    onpick();
  }

  function onkeydown(event: KeyboardEvent) {
    if (event.isComposing) return;
    const knob = found[active];
    if (event.key === 'ArrowDown' && !open) open = true;
    else if (event.key === 'ArrowDown') active = Math.min(active + 1, found.length - 1);
    else if (event.key === 'ArrowUp') active = Math.max(active - 1, -1);
    else if (event.key === 'Escape') open = false;
    else if (event.key === 'Enter' && knob) pick(knob);
    else if (event.key === 'Enter') onpick();
    else return;
    event.preventDefault();
  }

  function onblur() {
    open = false;
    void catalogue.lookUp(name);
  }

  const reveal = (element: HTMLElement) => element.scrollIntoView({ block: 'nearest' });
</script>

<input
  class="input"
  role="combobox"
  aria-label={label}
  aria-autocomplete="list"
  aria-expanded={open}
  aria-controls={id}
  aria-activedescendant={found[active] && `${id}-${active}`}
  placeholder="Search by name or purpose"
  spellcheck="false"
  autocomplete="off"
  bind:value={name}
  onfocus={() => (open = !name)}
  onclick={() => (open = true)}
  oninput={() => (open = true)}
  {onkeydown}
  {onblur}
/>
{#if open}
  <!-- A press must not take the focus from the input, which would close the list. -->
  <div
    {id}
    class="card absolute inset-x-0 top-8.5 z-10 max-h-72 scroll-mb-3 overflow-auto border-edge p-1 text-sm shadow-lg"
    role="listbox"
    tabindex="-1"
    aria-label="Catalogue"
    onmousedown={(event) => event.preventDefault()}
    {@attach found.length > 0 && reveal}
  >
    {#each found as knob, index (knob.name)}
      <button
        type="button"
        id="{id}-{index}"
        class="block w-full rounded-md px-2 py-1.5 text-left hover:bg-well aria-selected:bg-accent/10"
        role="option"
        tabindex="-1"
        aria-selected={index === active}
        onclick={() => pick(knob)}
        {@attach index === active && reveal}
      >
        <span class="flex items-baseline gap-2">
          <span class={['truncate font-medium', knob.refusal && 'text-faint']}>{knob.name}</span>
          {#if !knob.refusal}<Scope scope={knob.scope} />{/if}
          <span class="min-w-12 flex-1 truncate text-right tabular-nums">
            {knobText(knob.value)}
          </span>
        </span>
        <span class="mt-0.5 flex gap-4 text-xs text-faint">
          <span class={['line-clamp-2 flex-1', knob.refusal && 'text-warn']}>
            {describeRefusal(knob) ?? knob.description}
          </span>
          {#if !knob.refusal}<span class="max-w-2/5 truncate">{describeDomain(knob)}</span>{/if}
        </span>
      </button>
    {:else}
      <p class="px-2 py-1.5 wrap-anywhere text-soft" role="status">
        {#if search.problem}
          {search.problem.message}
          <span class="text-faint">You can still type a name and a value.</span>
        {:else}
          {search.value ? 'No knob matches.' : 'Reading the catalogue…'}
        {/if}
      </p>
    {/each}
  </div>
{/if}

<script lang="ts">
  import { untrack } from 'svelte';
  import { settingsRows, type SettingsGroup } from '$lib/runs/settings';
  import { knobText } from '$lib/text/knobs';
  import { count } from '$lib/text/quantities';
  import SearchBox from './SearchBox.svelte';
  import Segments from './Segments.svelte';
  import Select from './Select.svelte';
  import Unsafe from './Unsafe.svelte';

  interface Props {
    groups: SettingsGroup[];
    /** What it shows at first, where there is something to compare. */
    opening: 'differences' | 'all';
    /** The height of the table. */
    class: string;
  }

  let { groups, opening, class: height }: Props = $props();

  let title = $state(untrack(() => groups[0]?.title ?? ''));
  let view = $state(untrack(() => opening));
  let query = $state('');
  const columns = $derived(groups.find((group) => group.title === title)?.columns ?? []);
  const matches = $derived(settingsRows(columns, query));
  const differences = $derived(matches.filter(({ differs }) => differs));
  const narrowed = $derived(view === 'differences' && columns.length > 1);
  const rows = $derived(narrowed ? differences : matches);

  function search(typed: string) {
    if (!query) view = 'all';
    query = typed;
  }
</script>

<div class="flex flex-col gap-2">
  <div class="flex gap-2">
    <div class="min-w-0 flex-1">
      <SearchBox label="Search settings" bind:value={() => query, search} />
    </div>
    {#if groups.length > 1}
      <Select
        class="w-46"
        aria-label="Servers"
        choices={groups.map(({ title }) => [title, title] as const)}
        bind:value={title}
      />
    {/if}
    {#if columns.length > 1}
      <Segments
        label="Shown"
        choices={[
          ['differences', `Differences (${count(differences.length)})`],
          ['all', `All (${count(matches.length)})`],
        ]}
        bind:value={view}
      />
    {/if}
  </div>
  <div class={['card overflow-auto', height]}>
    <table>
      <thead class="sticky top-0 z-1 bg-card shadow-[0_1px_var(--color-line)]">
        <tr class="align-baseline">
          <th class="w-72">Setting</th>
          {#each columns as { contender, unsafe, detail }, index (index)}
            <th class="min-w-28 whitespace-normal">
              <span class="text-ink">{contender}</span>
              {detail}
              <Unsafe settings={unsafe} />
            </th>
          {/each}
        </tr>
      </thead>
      <tbody>
        {#each rows as { name, values, differs } (name)}
          <tr class={['align-baseline', differs && !narrowed && 'bg-accent/6']}>
            <th scope="row" class="py-1">{name}</th>
            {#each values as value, index (index)}
              <td
                class={[
                  'py-1 wrap-anywhere',
                  value === values[0] ? 'text-soft' : 'font-semibold text-accent',
                ]}
              >
                {knobText(value)}
              </td>
            {/each}
          </tr>
        {:else}
          <tr>
            <td colspan={columns.length + 1} class="py-3 text-faint">
              {matches.length ? 'These settings are the same for all.' : 'No setting matches.'}
            </td>
          </tr>
        {/each}
      </tbody>
    </table>
  </div>
</div>

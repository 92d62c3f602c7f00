<script lang="ts">
  import type { HTMLSelectAttributes } from 'svelte/elements';
  import { catalog } from '$lib/state/catalog.svelte';
  import Select from '$lib/ui/Select.svelte';

  interface Props extends HTMLSelectAttributes {
    value: string | undefined;
    /** What it means to name no machine. Without it, one must be named. */
    none?: string;
  }

  let { value = $bindable(), none, ...rest }: Props = $props();

  const names = $derived([
    ...new Set([
      ...(none ? [''] : []),
      'local',
      ...Object.keys(catalog.machines),
      value || 'local',
    ]),
  ]);
</script>

<Select
  {...rest}
  choices={names.map((name) => [name, name || (none ?? '')] as const)}
  bind:value={() => value ?? '', (name) => (value = name || undefined)}
/>

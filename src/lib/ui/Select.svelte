<script lang="ts" generics="Value extends string">
  import { ChevronDown } from '@lucide/svelte';
  import type { HTMLSelectAttributes } from 'svelte/elements';

  interface Props extends HTMLSelectAttributes {
    value: Value;
    /** Values with their labels. */
    choices: readonly (readonly [Value, string])[];
  }

  let { value = $bindable(), choices, class: extra, ...rest }: Props = $props();
</script>

<div class={['relative min-w-0', extra]}>
  <select class="input appearance-none truncate pr-7" bind:value {...rest}>
    {#each choices as [choice, label] (choice)}
      <option value={choice}>{label}</option>
    {/each}
  </select>
  <ChevronDown size={14} class="pointer-events-none absolute top-2 right-2 text-faint" />
</div>

<script lang="ts">
  import type { HTMLInputAttributes } from 'svelte/elements';
  import Field from './Field.svelte';

  interface Props extends HTMLInputAttributes {
    label: string;
    value: string | null | undefined;
    aside?: string;
    hint?: string;
    fault?: string;
  }

  let { label, value = $bindable(), aside, hint, fault, class: extra, ...rest }: Props = $props();
</script>

<Field {label} {aside} {hint} {fault} class={extra}>
  {#snippet children(control)}
    <input class="input" spellcheck="false" autocomplete="off" bind:value {...control} {...rest} />
  {/snippet}
</Field>

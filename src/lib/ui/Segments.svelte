<script lang="ts" generics="Value extends string">
  interface Props {
    label: string;
    value: Value;
    choices: readonly (readonly [Value, string])[];
  }

  let { label, value = $bindable(), choices }: Props = $props();
</script>

<div class="flex h-7.5 shrink-0 rounded-md bg-well p-0.5" role="group" aria-label={label}>
  {#each choices as [choice, text] (choice)}
    <button
      type="button"
      class="flex-auto rounded-[5px] border border-transparent px-2.5 text-sm font-medium whitespace-nowrap text-soft aria-pressed:border-edge aria-pressed:bg-card aria-pressed:text-ink"
      aria-pressed={choice === value}
      onclick={() => (value = choice)}
    >
      {text}
    </button>
  {/each}
</div>

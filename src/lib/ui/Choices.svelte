<script lang="ts">
  interface Props {
    label: string;
    choices: string[];
    chosen: string[];
  }

  let { label, choices, chosen = $bindable() }: Props = $props();

  // What is chosen but no longer on offer stays in view, so that it can be taken off.
  const shown = $derived([...new Set([...choices, ...chosen])]);

  function toggle(choice: string) {
    chosen = shown.filter((other) => chosen.includes(other) !== (other === choice));
  }
</script>

<div class="flex flex-wrap gap-x-4 gap-y-1" role="group" aria-label={label}>
  {#each shown as choice (choice)}
    <label class="flex items-center gap-1.5 wrap-anywhere">
      <input type="checkbox" checked={chosen.includes(choice)} onchange={() => toggle(choice)} />
      {choice}
    </label>
  {/each}
</div>

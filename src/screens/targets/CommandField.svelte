<script lang="ts">
  import Field from '$lib/ui/Field.svelte';

  let { label, value = $bindable() }: { label: string; value: string | null | undefined } =
    $props();

  /** About what fits on a line in half of a broad dialog. */
  const LINE = 50;
  const lines = $derived(
    (value ?? '').split('\n').reduce((sum, line) => sum + Math.floor(line.length / LINE) + 1, 0),
  );
</script>

<Field {label}>
  {#snippet children(control)}
    <textarea
      class="input h-auto resize-none py-1.5 font-mono text-xs break-all"
      rows={Math.min(lines, 8)}
      placeholder="Any shell command"
      spellcheck="false"
      bind:value
      {...control}></textarea>
  {/snippet}
</Field>

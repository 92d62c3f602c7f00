<script lang="ts">
  let { text }: { text: string } = $props();
</script>

<span class="max-w-full truncate rounded border border-line bg-well px-1.5 text-xs text-soft">
  {text}
</span>

<script lang="ts">
  let { label, value, unit }: { label: string; value: string; unit?: string } = $props();
</script>

<div class="min-w-0 flex-auto px-3.5 py-2">
  <dt class="truncate text-xs text-faint">{label}</dt>
  <dd class="text-[17px] leading-6 font-semibold whitespace-nowrap tabular-nums">
    {value}
    {#if unit}<span class="text-xs font-normal text-faint">{unit}</span>{/if}
  </dd>
</div>

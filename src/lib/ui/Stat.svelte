<script lang="ts">
  interface Props {
    label: string;
    value: string;
    unit?: string;
    /** Marks a value that must not be taken for a good one. */
    bad?: boolean;
  }

  let { label, value, unit, bad }: Props = $props();
</script>

<div class="min-w-0 flex-auto px-3.5 py-2">
  <dt class="truncate text-xs text-faint">{label}</dt>
  <dd
    class={[
      'text-[17px] leading-6 font-semibold whitespace-nowrap tabular-nums',
      bad && 'text-bad',
    ]}
  >
    {value}
    {#if unit}<span class={['text-xs font-normal', !bad && 'text-faint']}>{unit}</span>{/if}
  </dd>
</div>

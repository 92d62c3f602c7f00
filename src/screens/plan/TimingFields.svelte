<script lang="ts">
  import type { Timing } from './draft';
  import SettingField from './SettingField.svelte';

  let { owner, pointer }: { owner: Timing; pointer: string } = $props();

  const unset = (fallback: string) => (pointer ? 'Inherit' : fallback);
</script>

<div class="grid grid-cols-[2.4fr_1fr_1fr_1fr] gap-3">
  <SettingField label="Clients" key="clients" placeholder={unset('1, 4, 16')} {owner} {pointer} />
  <SettingField
    label="Warm-up"
    key="warmup"
    help="Stored and drawn, but never counted. For example 10s or 2m."
    placeholder={unset('10s')}
    {owner}
    {pointer}
  />
  <SettingField
    label="Duration"
    key="duration"
    help="The measured window of each run. For example 60s, 10m or 1h 30m."
    placeholder={unset('60s')}
    {owner}
    {pointer}
  />
  <SettingField
    label="Repeats"
    key="repeats"
    help="From three repeats up, figures show an interval."
    placeholder={unset('1')}
    {owner}
    {pointer}
  />
</div>

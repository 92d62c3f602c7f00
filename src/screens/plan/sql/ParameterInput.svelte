<script lang="ts">
  import { untrack } from 'svelte';
  import type { Parameter } from '$lib/backend/types';
  import { assign } from '../draft';
  import { formatSetting, parseSetting, valuesOf } from '../setting';

  interface Props {
    label: string;
    parameter: Parameter;
    key: 'min' | 'max' | 'skew' | 'digits' | 'values';
    placeholder?: string;
    invalid: boolean;
    narrow?: boolean;
  }

  let { label, parameter, key, placeholder, invalid, narrow }: Props = $props();

  const isBound = $derived(key === 'min' || key === 'max');
  // Kept as typed. A bound is never a list: its commas belong to an expression.
  let text = $state(
    untrack(() => (isBound ? String(parameter[key] ?? '') : formatSetting(parameter[key]))),
  );

  function edit(typed: string) {
    text = typed;
    const setting = parseSetting(typed);
    if (key === 'values') assign(parameter, key, valuesOf(setting));
    else assign(parameter, key, Array.isArray(setting) ? typed.trim() : setting);
  }
</script>

<input
  class={[
    'input',
    narrow ? 'w-13 flex-none' : key === 'max' && parameter.type === 'integer' ? 'flex-3' : 'flex-1',
  ]}
  aria-label={label}
  title={label}
  aria-invalid={invalid}
  spellcheck="false"
  {placeholder}
  bind:value={() => text, edit}
/>

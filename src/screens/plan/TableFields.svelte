<script lang="ts">
  import { untrack } from 'svelte';
  import type { Contender, Isolation, Setting, TuningChoices } from '$lib/backend/types';
  import Field from '$lib/ui/Field.svelte';
  import Fold from '$lib/ui/Fold.svelte';
  import Select from '$lib/ui/Select.svelte';
  import { assign } from './draft';
  import { planFaults } from './fault';
  import { formatSetting, parseSetting, sweepLabel } from './setting';
  import SettingField from './SettingField.svelte';

  interface Props {
    contender: Contender;
    pointer: string;
    /** Absent while the server cannot be asked. Everything is then on offer. */
    choices: TuningChoices | undefined;
  }

  let { contender, pointer, choices }: Props = $props();

  const LEVELS: Isolation[] = [
    'read uncommitted',
    'read committed',
    'repeatable read',
    'serializable',
  ];
  const UNLOGGED: Record<string, string> = { '': 'No', true: 'Yes', 'false, true': 'Both' };

  const fault = planFaults();
  const at = $derived(`${pointer}/table_options`);
  const options: Record<string, Setting> = $state(untrack(() => ({ ...contender.table_options })));
  const unlogged = $derived(options.unlogged === false ? '' : formatSetting(options.unlogged));
  const isolation = $derived(contender.isolation ?? '');
  const offered = (name: string) =>
    name in options || (choices?.table_options.includes(name) ?? true);
  const including = (values: string[], value: string) => [...new Set(['', ...values, value])];

  $effect(() => {
    const set = $state.snapshot(options);
    untrack(() => assign(contender, 'table_options', Object.keys(set).length ? set : undefined));
  });
</script>

<Fold
  title="Tables and isolation"
  set={Object.keys(options).length + (isolation ? 1 : 0)}
  reveal={!!(fault(at) ?? fault(`${pointer}/isolation`))}
>
  <div class="grid grid-cols-[1.5fr_1fr_1fr_1fr] gap-3">
    <Field label="Isolation" fault={fault(`${pointer}/isolation`)}>
      {#snippet children(control)}
        <Select
          choices={including(choices?.isolation_levels ?? LEVELS, isolation).map(
            (level) => [level, level || "The server's"] as const,
          )}
          bind:value={
            () => isolation, (level: string) => assign(contender, 'isolation', level || undefined)
          }
          {...control}
        />
      {/snippet}
    </Field>
    {#if offered('unlogged')}
      <Field label="Unlogged" aside={sweepLabel(options.unlogged)} fault={fault(`${at}/unlogged`)}>
        {#snippet children(control)}
          <Select
            title="Unlogged tables skip the WAL, and are emptied by a crash."
            choices={including(Object.keys(UNLOGGED), unlogged).map(
              (text) => [text, UNLOGGED[text] ?? text] as const,
            )}
            bind:value={() => unlogged, (text) => assign(options, 'unlogged', parseSetting(text))}
            {...control}
          />
        {/snippet}
      </Field>
    {/if}
    {#if offered('fill_factor')}
      <SettingField
        label="Fill factor"
        key="fill_factor"
        help="How full each page is loaded, in percent."
        placeholder="Default"
        owner={options}
        pointer={at}
      />
    {/if}
    {#if offered('charset')}
      <SettingField
        label="Charset"
        key="charset"
        placeholder="Default"
        owner={options}
        pointer={at}
      />
    {/if}
  </div>
</Fold>

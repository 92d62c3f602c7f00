<script lang="ts">
  import { Trash } from '@lucide/svelte';
  import type { OwnTransaction } from '$lib/backend/types';
  import Button from '$lib/ui/Button.svelte';
  import TextField from '$lib/ui/TextField.svelte';
  import { planFaults } from '../fault';
  import SettingField from '../SettingField.svelte';
  import ParameterRows from './ParameterRows.svelte';
  import SqlField from './SqlField.svelte';

  interface Props {
    transaction: OwnTransaction;
    pointer: string;
    share?: string;
    onremove: () => void;
  }

  let { transaction, pointer, share, onremove }: Props = $props();

  const EXAMPLE = 'BEGIN;\nUPDATE items SET sold = sold + 1 WHERE id = :id;\nCOMMIT;';
  const fault = planFaults();
</script>

<section
  class="flex flex-col gap-2 rounded-md border border-line bg-page p-2.5"
  aria-label="Transaction {transaction.name}"
>
  <div class="flex items-start gap-3">
    <TextField
      class="flex-1"
      label="Transaction"
      fault={fault(`${pointer}/name`)}
      bind:value={() => transaction.name, (name) => (transaction.name = name ?? '')}
    />
    <SettingField
      class="w-28"
      label="Weight"
      key="weight"
      help="How often it is picked, in proportion to the others."
      placeholder="1"
      aside={share}
      owner={transaction}
      {pointer}
    />
    <div class="mt-5.25 -ml-1">
      <Button look="quiet" icon={Trash} label="Remove the transaction" onclick={onremove} />
    </div>
  </div>
  <SqlField
    label="SQL"
    sql={transaction.sql}
    pointer="{pointer}/sql"
    placeholder={EXAMPLE}
    onchange={(sql) => (transaction.sql = sql)}
  />
  <ParameterRows {transaction} {pointer} />
</section>

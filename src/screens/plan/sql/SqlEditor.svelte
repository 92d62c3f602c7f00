<script lang="ts">
  import { FileInput, FlaskConical, Plus } from '@lucide/svelte';
  import { importScript } from '$lib/backend/files';
  import type { WorkloadEntry } from '$lib/backend/types';
  import { Task } from '$lib/state/task.svelte';
  import Button from '$lib/ui/Button.svelte';
  import Fold from '$lib/ui/Fold.svelte';
  import ProblemNote from '$lib/ui/ProblemNote.svelte';
  import TextButton from '$lib/ui/TextButton.svelte';
  import { assign } from '../draft';
  import { planFaults } from '../fault';
  import SqlField from './SqlField.svelte';
  import { addScript, addTransaction, shareOf } from './text';
  import TransactionCard from './TransactionCard.svelte';
  import TrialDialog from './TrialDialog.svelte';
  import VariableRows from './VariableRows.svelte';

  let { entry, pointer }: { entry: WorkloadEntry; pointer: string } = $props();

  const fault = planFaults();
  const importing = new Task();
  const transactions = $derived(entry.transactions ?? []);
  let trying = $state(false);

  async function read() {
    const script = await importScript();
    if (script) addScript(entry, script);
  }
</script>

{#snippet chore(key: 'setup' | 'cleanup', label: string, placeholder: string)}
  <SqlField
    {label}
    {placeholder}
    sql={entry[key]}
    pointer="{pointer}/{key}"
    onchange={(sql) => assign(entry, key, sql || undefined)}
  />
{/snippet}

{@render chore(
  'setup',
  'Set-up, before each run',
  'CREATE TABLE items (id int PRIMARY KEY, sold int);',
)}
{#each transactions as transaction, index (transaction)}
  <TransactionCard
    {transaction}
    pointer="{pointer}/transactions/{index}"
    share={shareOf(transaction, transactions)}
    onremove={() => entry.transactions?.splice(index, 1)}
  />
{/each}
<div class="flex gap-4">
  <TextButton icon={Plus} onclick={() => addTransaction(entry)}>Add transaction</TextButton>
  <TextButton icon={FileInput} onclick={() => importing.run(read)}>
    Read a pgbench script
  </TextButton>
</div>
<ProblemNote problem={importing.problem} />
{@render chore('cleanup', 'Clean-up, after each run', 'DROP TABLE items;')}
<div class="flex items-center gap-3">
  <p class="flex-1 text-xs text-faint">
    pgbench's \set, \sleep, \gset and \if work everywhere, and so do :scale and :client_id.
  </p>
  <Button icon={FlaskConical} disabled={!!fault(pointer)} onclick={() => (trying = true)}>
    Try once
  </Button>
</div>
<Fold
  title="Variables"
  set={Object.keys(entry.variables ?? {}).length}
  reveal={!!fault(`${pointer}/variables`)}
>
  <VariableRows {entry} {pointer} />
</Fold>

{#if trying}<TrialDialog {entry} onclose={() => (trying = false)} />{/if}

<script lang="ts">
  import { Plus, Trash } from '@lucide/svelte';
  import { untrack } from 'svelte';
  import { call } from '$lib/backend/call';
  import type { Counter, TargetView } from '$lib/backend/types';
  import { catalog } from '$lib/state/catalog.svelte';
  import { Task } from '$lib/state/task.svelte';
  import Button from '$lib/ui/Button.svelte';
  import Dialog from '$lib/ui/Dialog.svelte';
  import Field from '$lib/ui/Field.svelte';
  import ProblemNote from '$lib/ui/ProblemNote.svelte';
  import Select from '$lib/ui/Select.svelte';
  import TextButton from '$lib/ui/TextButton.svelte';
  import TextField from '$lib/ui/TextField.svelte';

  let { name, target, onclose }: { name: string; target: TargetView; onclose: () => void } =
    $props();

  type Row = Counter & { name: string };

  const kinds = [
    ['gauge', 'Gauge: shown as it is'],
    ['counter', 'Counter: shown as a rate'],
    ['buckets', 'Latency buckets: shown as shares'],
  ] as const;
  const rows: Row[] = $state(
    untrack(() => Object.entries(target.counters).map(([name, counter]) => ({ name, ...counter }))),
  );
  const saving = new Task();

  const repeated = (row: Row) =>
    row.name.trim() && rows.find(({ name }) => name.trim() === row.name.trim()) !== row
      ? 'Another counter has this name.'
      : undefined;

  async function save() {
    const counters = Object.fromEntries(
      rows.map(({ name, sql, kind, unit }) => [
        name.trim(),
        { sql: sql.trim(), kind, unit: unit?.trim() || undefined },
      ]),
    );
    await call('save_counters', { name, counters });
    await catalog.refresh();
  }

  async function onsubmit() {
    if (!rows.some(repeated) && (await saving.run(save))) onclose();
  }
</script>

<Dialog title="Counters of {name}" broad {onclose} {onsubmit}>
  <p class="text-soft">
    Each query runs on the primary every second of a run, and gets a panel in Live. It gives one
    number, or rows of a label and a number. Buckets named wal_latency go into the WAL table.
  </p>
  {#each rows as row, index (row)}
    <div
      class="card grid grid-cols-[1fr_1.2fr_8rem_auto] items-start gap-x-3 gap-y-2 p-3"
      role="group"
      aria-label="Counter {index + 1}"
    >
      <TextField label="Name" required fault={repeated(row)} bind:value={row.name} />
      <Field label="Kind">
        {#snippet children(control)}<Select
            choices={kinds}
            bind:value={row.kind}
            {...control}
          />{/snippet}
      </Field>
      <TextField label="Unit" placeholder="Optional" bind:value={row.unit} />
      <Button
        look="quiet"
        class="mt-5.25"
        icon={Trash}
        label="Remove counter"
        onclick={() => rows.splice(index, 1)}
      />
      <Field label="Query" class="col-span-4">
        {#snippet children(control)}
          <textarea
            class="input h-auto resize-none py-1.5 font-mono text-xs"
            rows="2"
            required
            placeholder="SELECT count(*) FROM jobs"
            spellcheck="false"
            bind:value={row.sql}
            {...control}></textarea>
        {/snippet}
      </Field>
    </div>
  {/each}
  <TextButton icon={Plus} onclick={() => rows.push({ name: '', sql: '', kind: 'gauge' })}>
    Add counter
  </TextButton>
  {#snippet outcome()}<ProblemNote problem={saving.problem} />{/snippet}
  {#snippet actions()}
    <Button onclick={onclose}>Cancel</Button>
    <Button type="submit" look="primary" busy={saving.busy}>Save counters</Button>
  {/snippet}
</Dialog>

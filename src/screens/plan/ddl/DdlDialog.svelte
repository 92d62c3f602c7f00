<script lang="ts">
  import { untrack } from 'svelte';
  import { call } from '$lib/backend/call';
  import type { PlannedDdl, PlannedTable, Profile, TableDdl } from '$lib/backend/types';
  import { catalog } from '$lib/state/catalog.svelte';
  import { preferences } from '$lib/state/preferences.svelte';
  import { Task } from '$lib/state/task.svelte';
  import { count } from '$lib/text/quantities';
  import Button from '$lib/ui/Button.svelte';
  import Dialog from '$lib/ui/Dialog.svelte';
  import Field from '$lib/ui/Field.svelte';
  import ProblemNote from '$lib/ui/ProblemNote.svelte';
  import { proposedName, workloadLabel } from '../draft';
  import { override, statementsOf, textOf } from './ownDdl';

  interface Props {
    planned: PlannedDdl;
    table: PlannedTable;
    onclose: () => void;
  }

  let { planned, table, onclose }: Props = $props();

  const saving = new Task();
  const texts = $state(
    untrack(() => ({
      before_rows: textOf(table.template.before_rows),
      after_rows: textOf(table.template.after_rows),
    })),
  );
  const engine = $derived(catalog.engine(planned.engine)?.name ?? planned.engine);

  function apply(profile: Profile, ddl?: TableDdl) {
    for (const entry of profile.workloads) {
      if (workloadLabel(entry) === planned.entry) override(entry, planned.engine, table.name, ddl);
    }
  }

  /** Tried on a copy first: a draft that the plan refuses would hide the way back here. */
  const save = (ddl?: TableDdl) =>
    saving.run(async () => {
      const profile = $state.snapshot(preferences.draft);
      apply(profile, ddl);
      await call('plan', { profile: { ...profile, name: proposedName(profile) } });
      apply(preferences.draft, ddl);
      onclose();
    });
</script>

{#snippet statements(key: keyof typeof texts, label: string, rows: number, hint: string)}
  <Field {label} {hint}>
    {#snippet children(control)}
      <textarea
        class="input h-auto py-1.5 font-mono text-sm"
        {rows}
        spellcheck="false"
        bind:value={texts[key]}
        {...control}></textarea>
    {/snippet}
  </Field>
{/snippet}

<Dialog
  title="{table.name} on {engine}"
  broad
  {onclose}
  onsubmit={() =>
    save({
      ...table.template,
      before_rows: statementsOf(texts.before_rows),
      after_rows: statementsOf(texts.after_rows),
    })}
>
  <p class="text-sm text-soft">
    For {planned.entry} on every {engine} contender. An empty line ends a statement, and
    <code>{'{n}'}</code> is the number of a numbered table.
    {#if table.template.for_rows !== undefined}It suits only a table of {count(
        table.template.for_rows,
      )} rows.{/if}
  </p>
  {@render statements(
    'before_rows',
    'Before the rows',
    10,
    "Keep the columns in their order, and the comment that marks the table as DB Dyno's.",
  )}
  {@render statements('after_rows', 'After the rows', 6, 'Statistics are gathered in any case.')}
  {#snippet outcome()}<ProblemNote problem={saving.problem} />{/snippet}
  {#snippet actions()}
    <Button onclick={onclose}>Cancel</Button>
    {#if table.is_own}<Button onclick={() => save()}>Back to the engine's DDL</Button>{/if}
    <Button look="primary" type="submit" busy={saving.busy}>Use this DDL</Button>
  {/snippet}
</Dialog>

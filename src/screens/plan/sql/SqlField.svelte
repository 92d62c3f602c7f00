<script lang="ts">
  import type { SqlText } from '$lib/backend/types';
  import Field from '$lib/ui/Field.svelte';
  import { planFaults } from '../fault';
  import { sqlOf, textOf } from './text';

  interface Props {
    label: string;
    sql: SqlText | undefined;
    pointer: string;
    placeholder: string;
    hint?: string;
    onchange: (sql: SqlText) => void;
  }

  let { label, sql, pointer, placeholder, hint, onchange }: Props = $props();

  const fault = planFaults();
  const text = $derived(textOf(sql));
  const lines = $derived((text || placeholder).split('\n').map((_, index) => index + 1));
  const faulty = $derived(fault(pointer) && lines.find((line) => fault(`${pointer}/${line - 1}`)));
</script>

<Field {label} {hint} fault={fault(pointer)}>
  {#snippet children(control)}
    <!-- Lines never wrap, so that the numbers in the margin are those that errors name. -->
    <div
      class={[
        'flex max-h-80 items-start overflow-y-auto rounded-md border bg-card font-mono text-sm -outline-offset-1 focus-within:outline-2',
        fault(pointer) ? 'border-bad outline-bad' : 'border-edge outline-accent',
      ]}
    >
      <div class="min-w-7 px-1.5 py-1.5 text-right text-faint/80 select-none" aria-hidden="true">
        {#each lines as line (line)}
          <div class={[line === faulty && 'font-bold text-bad']}>{line}</div>
        {/each}
      </div>
      <textarea
        class="min-w-0 flex-1 resize-none overflow-y-hidden py-1.5 pr-2 pl-1 whitespace-pre outline-none placeholder:text-faint/70"
        rows={lines.length + 1}
        wrap="off"
        spellcheck="false"
        autocapitalize="off"
        {placeholder}
        bind:value={() => text, (typed) => onchange(sqlOf(typed))}
        {...control}></textarea>
    </div>
  {/snippet}
</Field>

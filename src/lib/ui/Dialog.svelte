<script lang="ts">
  import { X } from '@lucide/svelte';
  import type { Snippet } from 'svelte';
  import Button from './Button.svelte';

  interface Props {
    title: string;
    wide?: boolean;
    /** Wider still, for a table. */
    broad?: boolean;
    onclose: () => void;
    onsubmit?: () => void;
    children: Snippet;
    /** Stays in view, below a body that scrolls. */
    outcome?: Snippet;
    actions?: Snippet;
  }

  let { title, wide, broad, onclose, onsubmit, children, outcome, actions }: Props = $props();

  function show(dialog: HTMLDialogElement) {
    const opener = document.activeElement;
    dialog.showModal();
    document.body.toggleAttribute('data-covered', true);
    dialog.querySelector<HTMLElement>('input, [data-focus]')?.focus();
    return () => {
      const others = [...document.querySelectorAll('dialog[open]')].filter((it) => it !== dialog);
      document.body.toggleAttribute('data-covered', others.length > 0);
      if (opener instanceof HTMLElement) opener.focus();
    };
  }

  function submit(event: SubmitEvent) {
    event.preventDefault();
    onsubmit?.();
  }
</script>

<dialog
  class={[
    'card m-auto max-h-none text-ink shadow-xl backdrop:bg-black/45',
    broad ? 'w-210' : wide ? 'w-150' : 'w-120',
  ]}
  aria-label={title}
  {onclose}
  {@attach show}
>
  <form class="flex max-h-[92vh] flex-col" onsubmit={submit}>
    <header class="flex items-center justify-between gap-3 pt-3 pr-3 pl-5">
      <h2 class="text-[15px] font-semibold wrap-anywhere">{title}</h2>
      <Button look="quiet" icon={X} label="Close" onclick={onclose} />
    </header>
    <div class="flex flex-col gap-3 overflow-auto px-5 pt-2 pb-4">{@render children()}</div>
    {#if outcome}<div class="border-t border-line px-5 py-3 not-has-[*]:hidden">
        {@render outcome()}
      </div>{/if}
    {#if actions}
      <footer class="flex justify-end gap-2 border-t border-line px-5 py-3">
        {@render actions()}
      </footer>
    {/if}
  </form>
</dialog>

<script lang="ts">
  import type { Snippet } from 'svelte';
  import { Task } from '$lib/state/task.svelte';
  import Button from './Button.svelte';
  import Dialog from './Dialog.svelte';
  import ProblemNote from './ProblemNote.svelte';

  interface Props {
    title: string;
    verb: string;
    action: () => Promise<unknown>;
    onclose: () => void;
    children: Snippet;
  }

  let { title, verb, action, onclose, children }: Props = $props();
  const task = new Task();

  async function onsubmit() {
    if (await task.run(action)) onclose();
  }
</script>

<Dialog {title} {onclose} {onsubmit}>
  <p class="text-soft">{@render children()}</p>
  <ProblemNote problem={task.problem} />
  {#snippet actions()}
    <Button data-focus onclick={onclose}>Cancel</Button>
    <Button type="submit" look="danger" busy={task.busy}>{verb}</Button>
  {/snippet}
</Dialog>

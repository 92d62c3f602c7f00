<script lang="ts">
  import { untrack } from 'svelte';
  import { call } from '$lib/backend/call';
  import type { SessionListing } from '$lib/backend/types';
  import { sessions } from '$lib/state/sessions.svelte';
  import { Task } from '$lib/state/task.svelte';
  import Button from '$lib/ui/Button.svelte';
  import Dialog from '$lib/ui/Dialog.svelte';
  import Field from '$lib/ui/Field.svelte';
  import ProblemNote from '$lib/ui/ProblemNote.svelte';
  import TextField from '$lib/ui/TextField.svelte';

  let { listing, onclose }: { listing: SessionListing; onclose: () => void } = $props();

  const before = untrack(() => listing);
  const form = $state({ name: before.name, tags: before.tags.join(', '), notes: before.notes });
  const saving = new Task();

  async function save() {
    const tags = [...new Set(form.tags.split(/[,，、]/).map((tag) => tag.trim()))].filter(Boolean);
    await call('annotate', { ...form, session: before.session, tags });
    await sessions.refresh();
    onclose();
  }
</script>

<Dialog title="Name, tags and notes" {onclose} onsubmit={() => saving.run(save)}>
  <TextField label="Name" required bind:value={form.name} />
  <TextField label="Tags" hint="Separate them with commas." bind:value={form.tags} />
  <Field label="Notes">
    {#snippet children(control)}
      <textarea class="input h-32 resize-none py-1.5" bind:value={form.notes} {...control}
      ></textarea>
    {/snippet}
  </Field>
  <ProblemNote problem={saving.problem} />
  {#snippet actions()}
    <Button onclick={onclose}>Cancel</Button>
    <Button type="submit" look="primary" busy={saving.busy}>Save</Button>
  {/snippet}
</Dialog>

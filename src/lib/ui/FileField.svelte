<script lang="ts">
  import { FolderOpen } from '@lucide/svelte';
  import { pickFile } from '$lib/backend/files';
  import Button from './Button.svelte';
  import Field from './Field.svelte';

  interface Props {
    label: string;
    value: string | null | undefined;
    placeholder?: string;
    hint?: string;
  }

  let { label, value = $bindable(), placeholder, hint }: Props = $props();

  async function browse() {
    value = (await pickFile(label)) ?? value;
  }
</script>

<Field {label} {hint}>
  {#snippet children(control)}
    <div class="flex gap-1.5">
      <input class="input" spellcheck="false" {placeholder} bind:value {...control} />
      <Button icon={FolderOpen} label="Browse for: {label}" onclick={browse} />
    </div>
  {/snippet}
</Field>

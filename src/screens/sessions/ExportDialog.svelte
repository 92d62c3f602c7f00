<script lang="ts">
  import { exportSession } from '$lib/backend/files';
  import type { ExportFormat, ExportKind, SessionListing } from '$lib/backend/types';
  import { notices } from '$lib/state/notices.svelte';
  import { Task } from '$lib/state/task.svelte';
  import Button from '$lib/ui/Button.svelte';
  import Dialog from '$lib/ui/Dialog.svelte';
  import ProblemNote from '$lib/ui/ProblemNote.svelte';
  import Segments from '$lib/ui/Segments.svelte';

  let { listing, onclose }: { listing: SessionListing; onclose: () => void } = $props();

  const kinds = [
    ['results', 'Results'],
    ['ticks', 'Every second'],
  ] as const;
  const formats = [
    ['csv', 'CSV'],
    ['json', 'JSON'],
  ] as const;
  let kind = $state<ExportKind>('results');
  let format = $state<ExportFormat>('csv');
  const saving = new Task();

  async function save() {
    const path = await exportSession(listing.session, `${listing.name} ${kind}`, kind, format);
    if (!path) return;
    notices.tell(`Saved ${path}`);
    onclose();
  }
</script>

<Dialog title="Export this session" {onclose} onsubmit={() => saving.run(save)}>
  <div class="grid grid-cols-[3fr_2fr] gap-3">
    <Segments label="Content" choices={kinds} bind:value={kind} />
    <Segments label="Format" choices={formats} bind:value={format} />
  </div>
  <p class="text-soft">
    {kind === 'results'
      ? 'One row for each run, with its throughput, latency and options.'
      : 'One row for each second of each line of every panel.'}
  </p>
  <ProblemNote problem={saving.problem} />
  {#snippet actions()}
    <Button onclick={onclose}>Cancel</Button>
    <Button data-focus type="submit" look="primary" busy={saving.busy}>Save as…</Button>
  {/snippet}
</Dialog>

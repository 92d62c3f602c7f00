<script lang="ts">
  import { X } from '@lucide/svelte';
  import { notices } from '$lib/state/notices.svelte';
  import Note from './Note.svelte';
</script>

<div class="fixed right-4 bottom-4 z-10 flex max-w-md flex-col gap-2" aria-live="polite">
  {#if notices.problem}
    <div class="rounded-md bg-card shadow-lg">
      <Note tone="bad" message={notices.problem.message} advice={notices.problem.advice}>
        <button aria-label="Dismiss" onclick={() => (notices.problem = undefined)}>
          <X size={15} />
        </button>
      </Note>
    </div>
  {/if}
  {#if notices.message}
    <div class="pointer-events-none rounded-md bg-card shadow-lg">
      <Note tone="good" message={notices.message} />
    </div>
  {/if}
</div>

<script lang="ts">
  import type { Problem } from '$lib/backend/types';
  import Note from './Note.svelte';

  let { problem }: { problem: Problem | undefined } = $props();
</script>

{#if problem}<Note tone="bad" message={problem.message} advice={problem.advice} />{/if}

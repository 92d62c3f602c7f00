<script lang="ts">
  import type { ImportedKnobs, Scalar } from '$lib/backend/types';
  import { knobText } from '$lib/text/knobs';
  import { counted } from '$lib/text/quantities';
  import Button from '$lib/ui/Button.svelte';
  import Dialog from '$lib/ui/Dialog.svelte';

  interface Props {
    imported: ImportedKnobs;
    onadd: (knobs: Record<string, Scalar>) => void;
    onclose: () => void;
  }

  let { imported, onadd, onclose }: Props = $props();

  const knobs = $derived(Object.entries(imported.knobs));
</script>

<Dialog title="Knobs from the file" wide {onclose} onsubmit={() => onadd(imported.knobs)}>
  {#if knobs.length}
    <p class="text-soft">They replace the contender's knobs of the same names.</p>
    <section class="card max-h-60 shrink-0 overflow-auto" aria-label="Read">
      <table>
        <thead><tr><th>Knob</th><th>Value</th></tr></thead>
        <tbody>
          {#each knobs as [name, value] (name)}
            <tr>
              <th scope="row" class="font-medium">{name}</th>
              <td class="wrap-anywhere">{knobText(String(value))}</td>
            </tr>
          {/each}
        </tbody>
      </table>
    </section>
  {:else}
    <p class="text-soft">The file holds no knob that can be set on this target.</p>
  {/if}
  {#if imported.left_out.length}
    <h3 class="heading -mb-1">{counted(imported.left_out.length, 'line')} left out</h3>
    <section class="card max-h-60 shrink-0 overflow-auto" aria-label="Left out">
      <table>
        <thead><tr><th class="number">Line</th><th>Name</th><th>Why</th></tr></thead>
        <tbody>
          {#each imported.left_out as { line, name, reason }, index (index)}
            <tr class="align-baseline">
              <td class="number w-px text-faint">{line}</td>
              <th scope="row" class="max-w-56 font-medium wrap-break-word">{name}</th>
              <td class="wrap-anywhere text-soft first-letter:uppercase">{reason}</td>
            </tr>
          {/each}
        </tbody>
      </table>
    </section>
  {/if}
  {#snippet actions()}
    <Button onclick={onclose}>Cancel</Button>
    <Button data-focus type="submit" look="primary" disabled={!knobs.length}>
      Set {counted(knobs.length, 'knob')}
    </Button>
  {/snippet}
</Dialog>

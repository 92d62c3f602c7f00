<script lang="ts">
  import type { Cell } from '$lib/backend/types';
  import { workloadTitle } from '$lib/runs/matrix';
  import Fold from '$lib/ui/Fold.svelte';
  import Tag from '$lib/ui/Tag.svelte';
  import Unsafe from '$lib/ui/Unsafe.svelte';
  import { stretches } from './changes';

  let { cells }: { cells: Cell[] } = $props();
</script>

<section class="-mt-2" aria-label="Order">
  <Fold title="Order of the runs">
    <div class="card max-h-80 overflow-auto">
      <table>
        <thead>
          <tr>
            <th>Run</th><th>Contender</th><th>Workload</th><th>Clients</th>
            <th class="number">Repeat</th>
          </tr>
        </thead>
        <tbody>
          {#each stretches(cells) as { first, cell, clients } (first)}
            <tr class="align-baseline">
              <td class="whitespace-nowrap text-faint tabular-nums">
                {first}{clients.length > 1 ? `–${first + clients.length - 1}` : ''}
              </td>
              <th scope="row" class="wrap-anywhere">
                {cell.contender}
                <Unsafe settings={cell.unsafe} />
              </th>
              <td>
                {workloadTitle(cell)}
                {#if cell.params.cache === 'cold'}<Tag text="cold" />{/if}
              </td>
              <td class="tabular-nums">{clients.join(', ')}</td>
              <td class="number">{cell.repeat}</td>
            </tr>
          {/each}
        </tbody>
      </table>
    </div>
  </Fold>
</section>

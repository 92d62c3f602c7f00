<script lang="ts">
  import type { TopStatement } from '$lib/backend/types';
  import { amount, count } from '$lib/text/quantities';

  let { statements }: { statements: TopStatement[] } = $props();

  const most = $derived(Math.max(...statements.map(({ total_ms }) => total_ms)) || 1);
</script>

<section class="card pt-2" aria-label="Top statements">
  <h2 class="px-3 text-sm font-semibold">
    Top statements
    <span class="ml-1 text-xs font-normal text-faint">by total time, over the measured window</span>
  </h2>
  <table>
    <thead>
      <tr>
        <th class="w-full pl-3">Statement</th>
        <th class="number">Calls</th>
        <th class="number">Mean, ms</th>
        <th class="number">Total, ms</th>
        <th aria-hidden="true"></th>
      </tr>
    </thead>
    <tbody>
      {#each statements as { sql, calls, total_ms }, index (index)}
        <tr class="align-baseline">
          <td class="pl-3 font-mono text-xs wrap-anywhere" title={sql}>
            <p class="line-clamp-2">{sql}</p>
          </td>
          <td class="number">{count(calls)}</td>
          <td class="number">{amount(total_ms / calls)}</td>
          <td class="number font-medium">{amount(total_ms)}</td>
          <td class="pr-3 align-middle" aria-hidden="true">
            <div class="h-1 w-20 rounded-full bg-well">
              <div
                class="h-full rounded-full bg-accent"
                style:width="{(total_ms / most) * 100}%"
              ></div>
            </div>
          </td>
        </tr>
      {/each}
    </tbody>
  </table>
</section>

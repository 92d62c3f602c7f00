<script lang="ts">
  import { Plus } from '@lucide/svelte';
  import { untrack } from 'svelte';
  import { call } from '$lib/backend/call';
  import type { TargetView } from '$lib/backend/types';
  import { catalog } from '$lib/state/catalog.svelte';
  import { needs } from '$lib/state/needs.svelte';
  import { Task } from '$lib/state/task.svelte';
  import Button from '$lib/ui/Button.svelte';
  import Dialog from '$lib/ui/Dialog.svelte';
  import ProblemNote from '$lib/ui/ProblemNote.svelte';
  import TextButton from '$lib/ui/TextButton.svelte';
  import CommandField from './CommandField.svelte';
  import NodeFields from './NodeFields.svelte';
  import { sameServers, tidyNode } from './nodes';

  let { name, target, onclose }: { name: string; target: TargetView; onclose: () => void } =
    $props();

  let nodes = $state(untrack(() => structuredClone(target.nodes)));
  let before = $state(untrack(() => target.before_run));
  let after = $state(untrack(() => target.after_run));
  const saved = $derived(sameServers(nodes, target.nodes));
  const saving = new Task();

  async function save() {
    await call('save_nodes', {
      name,
      nodes: nodes.map(tidyNode),
      before_run: before?.trim() || null,
      after_run: after?.trim() || null,
    });
    await catalog.refresh();
    // As the inventory has them now, which is without the passwords that were typed into URLs.
    target.nodes.forEach(({ url }, index) => nodes[index] && (nodes[index].url = url));
  }

  async function propose(index: number) {
    if (!saved) await save();
    return needs.meet(async () => {
      const found = (await call('propose_commands', { name }))[index];
      if (!found?.proposal) throw found?.problem ?? new Error(`${name} has no such node.`);
      return found.proposal;
    });
  }

  async function onsubmit() {
    if (await saving.run(save)) onclose();
  }
</script>

<Dialog
  title="{target.instance ? 'Commands' : 'Nodes and commands'} of {name}"
  broad
  {onclose}
  {onsubmit}
>
  {#if !target.instance}
    <p class="text-soft">
      A node is one server of this target. With commands that stop and start it on its machine, it
      can take cold runs and knobs that need a restart.
    </p>
    {#each nodes as node, index (node)}
      <NodeFields
        label="Node {index + 1}"
        bind:node={() => node, (edited) => (nodes[index] = edited)}
        takesOptionFile={target.address.wire === 'mysql'}
        {saved}
        propose={() => propose(index)}
        onremove={nodes.length > 1 ? () => nodes.splice(index, 1) : undefined}
      />
    {/each}
    <TextButton
      icon={Plus}
      onclick={() => nodes.push({ role: target.address.wire === 'mysql' ? 'replica' : 'standby' })}
    >
      Add node
    </TextButton>
  {/if}
  <div class="grid grid-cols-2 gap-x-3 gap-y-1 border-line not-first:border-t not-first:pt-3">
    <CommandField label="Before each run" bind:value={before} />
    <CommandField label="After each run" bind:value={after} />
    <p class="col-span-2 text-xs text-faint">
      On the primary's machine, with DBDYNO_SESSION, DBDYNO_RUN, DBDYNO_CONTENDER, DBDYNO_WORKLOAD
      and DBDYNO_CLIENTS. If the first fails, so does the run.
    </p>
  </div>
  {#snippet outcome()}<ProblemNote problem={saving.problem} />{/snippet}
  {#snippet actions()}
    <Button onclick={onclose}>Cancel</Button>
    <Button type="submit" look="primary" busy={saving.busy}>Save</Button>
  {/snippet}
</Dialog>

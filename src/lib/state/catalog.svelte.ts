import { call } from '$lib/backend/call';
import type { About, InventoryView, WorkloadInfo } from '$lib/backend/types';
import { Task } from './task.svelte';

/** What plans are made of: the workloads that the app knows, and the user's inventory. */
class Catalog {
  about = $state.raw<About>();
  workloads = $state.raw<WorkloadInfo[]>([]);
  readonly inventory = new Task<InventoryView>();
  readonly machines = $derived(this.inventory.value?.machines ?? {});
  readonly targets = $derived(this.inventory.value?.targets ?? {});

  async load(): Promise<void> {
    [this.about, this.workloads] = await Promise.all([
      call('about', {}),
      call('workloads', {}),
      this.refresh(),
    ]);
  }

  /** The CLI or an editor may have changed the inventory file. */
  refresh(): Promise<boolean> {
    return this.inventory.run(() => call('inventory', {}));
  }
}

export const catalog = new Catalog();

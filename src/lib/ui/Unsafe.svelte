<script lang="ts">
  import { ShieldOff } from '@lucide/svelte';

  interface Props {
    /** The settings that give up durability. Without any, there is no mark. */
    settings: string[] | boolean;
    /** Whether there is room to list them. */
    spelled?: boolean;
  }

  let { settings, spelled = false }: Props = $props();

  const reasons = $derived(Array.isArray(settings) ? settings.join(', ') : '');
</script>

{#if reasons || settings === true}
  <span
    class={[
      'inline-flex max-w-full items-baseline gap-1 self-start rounded bg-warn/12 px-1.25 text-xs font-medium text-warn',
      !spelled && 'shrink-0 whitespace-nowrap',
    ]}
    title="A crash can lose committed data{reasons && `: ${reasons}`}"
  >
    <span class="shrink-0 translate-y-[1.5px]"><ShieldOff size={11} /></span>
    unsafe
    {#if spelled}<span class="min-w-0 font-normal wrap-anywhere">· {reasons}</span>{/if}
  </span>
{/if}

<script lang="ts">
  import { call } from '$lib/backend/call';
  import type { Need } from '$lib/backend/types';
  import { catalog } from '$lib/state/catalog.svelte';
  import { needs } from '$lib/state/needs.svelte';
  import { notices } from '$lib/state/notices.svelte';
  import { Task } from '$lib/state/task.svelte';
  import { counted } from '$lib/text/quantities';
  import { secretHomes } from '$lib/text/secrets';
  import Button from './Button.svelte';
  import Dialog from './Dialog.svelte';
  import Note from './Note.svelte';
  import ProblemNote from './ProblemNote.svelte';
  import TextField from './TextField.svelte';

  const question = $derived(needs.waiting[0]);
  const home = $derived(catalog.about?.secrets ?? 'memory');
  const sending = new Task();
  let secret = $state('');

  const verbs = {
    secret: 'Continue',
    host_key: 'Trust this key',
    approval: 'Approve this command',
  };

  const isSql = (need: Need) => need.type === 'approval' && need.knob === 'sql';

  function titleOf(need: Need) {
    if (isSql(need)) return 'Run this SQL?';
    if (need.type === 'approval') return 'Let the server run this command?';
    return need.type === 'secret' ? 'Sign in' : `Trust ${need.host}?`;
  }

  async function supply() {
    const need = question?.need;
    if (need?.type === 'host_key') {
      await call('trust_host_key', { host: need.host, fingerprint: need.fingerprint });
    } else if (need?.type === 'approval') {
      await call('approve', { approval: { knob: need.knob, command: need.command } });
    } else if (need) {
      const kept = await call('provide_secret', { id: need.id, secret });
      if (kept !== home) notices.tell(secretHomes[kept]);
    }
  }

  function close(supplied: boolean) {
    secret = '';
    sending.reset();
    question?.answer(supplied);
  }
</script>

{#each needs.waiting.slice(0, 1) as { need, problem, answer } (answer)}
  <Dialog
    title={titleOf(need)}
    broad={isSql(need)}
    onclose={() => close(false)}
    onsubmit={async () => (await sending.run(supply)) && close(true)}
  >
    {#if need.type === 'secret'}
      <Note tone="warn" message={problem.message} />
      <TextField type="password" label={need.label} hint={secretHomes[home]} bind:value={secret} />
    {:else if need.type === 'approval' && isSql(need)}
      <p class="text-soft">
        The plan has SQL of its own, which can read, change and drop whatever the target's user may.
        Approve its {counted(need.command.split('\n').length, 'line')} only if you wrote or understand
        them.
      </p>
      <pre class="listing shrink-0 bg-well">{need.command}</pre>
    {:else if need.type === 'approval'}
      <p class="text-soft">
        The plan sets a knob whose value the database server runs or loads on its machine, with its
        own rights. Approve it only if you wrote it or understand it.
      </p>
      <div class="rounded-md bg-well px-3 py-2.5">
        <p class="text-xs text-faint">{need.knob}</p>
        <pre class="font-mono text-sm wrap-anywhere whitespace-pre-wrap">{need.command}</pre>
      </div>
    {:else}
      <p class="text-soft">
        This machine's host key is new here. Trust it only if the fingerprint matches the one that
        the machine's owner or console shows.
      </p>
      <div class="rounded-md bg-well px-3 py-2.5">
        <p class="text-xs text-faint">{need.algorithm}</p>
        <p class="font-mono text-sm break-all">{need.fingerprint}</p>
      </div>
      <p class="text-sm wrap-anywhere text-faint">Trusting adds the key to {need.known_hosts}.</p>
    {/if}
    <ProblemNote problem={sending.problem} />
    {#snippet actions()}
      <Button data-focus onclick={() => close(false)}>Cancel</Button>
      <Button type="submit" look="primary" busy={sending.busy}>
        {isSql(need) ? 'Approve this SQL' : verbs[need.type]}
      </Button>
    {/snippet}
  </Dialog>
{/each}

<script lang="ts" module>
  import { Task } from '$lib/state/task.svelte';

  /** It goes on while another study or screen is open. */
  export const making = new Task();
  let current = $state('');
</script>

<script lang="ts">
  import { FlaskConical } from '@lucide/svelte';
  import { call } from '$lib/backend/call';
  import type { Installation, StudyTarget } from '$lib/backend/types';
  import { catalog } from '$lib/state/catalog.svelte';
  import { notices } from '$lib/state/notices.svelte';
  import { sessions } from '$lib/state/sessions.svelte';
  import { freeName } from '$lib/text/names';
  import Button from '$lib/ui/Button.svelte';
  import Note from '$lib/ui/Note.svelte';
  import { suggestedFolder } from '../targets/instanceFolder';
  import { choose, describe } from './choices';

  interface Props {
    /** Of the study and its scale. */
    key: string;
    /** The study's targets that have none of the user's. */
    vacant: StudyTarget[];
    installed: Installation[];
  }

  let { key, vacant, installed }: Props = $props();

  const makeable = $derived(
    vacant.flatMap((wanted) => {
      const installation = installed.find(({ engine }) => engine === wanted.engine);
      return installation ? [{ wanted, installation }] : [];
    }),
  );

  const MAKEABLE_ENGINES = ['postgres', 'mysql', 'mariadb'];
  const notInstalled = $derived(
    MAKEABLE_ENGINES.filter(
      (id) =>
        vacant.some(({ engine }) => engine === id) && installed.every((it) => it.engine !== id),
    ).map((id) => catalog.engine(id)?.name ?? id),
  );
  const listed = (names: string[]) => new Intl.ListFormat('en-GB').format(names);

  async function makeAll(key: string, all: typeof makeable) {
    for (const { wanted, installation } of all) {
      current = describe(wanted);
      const name = freeName(wanted.name, Object.keys(catalog.targets), '-');
      const { engine, binaries } = installation;
      const standbys = wanted.standbys.length ? wanted.standbys : undefined;
      const instance = { engine, binaries, folder: suggestedFolder(installation, name), standbys };
      await call('create_instance', { name, instance }).finally(() => catalog.refresh());
      choose(key, wanted.contenders, name);
    }
  }

  const onclick = () => making.run(() => notices.attempt(() => makeAll(key, makeable)));
</script>

{#if makeable.length || making.busy}
  <section
    class="flex items-center gap-6 rounded-lg border border-accent/25 bg-accent/5 px-4 py-2.5"
    aria-label="Missing targets"
  >
    <div class="min-w-0 flex-1" role="status">
      {#if making.busy}
        <h3 class="font-medium">Making {current}…</h3>
        <p class="text-sm text-soft">Each takes up to half a minute.</p>
      {:else}
        <h3 class="font-medium">
          This computer can make {listed(makeable.map(({ wanted }) => describe(wanted)))}
        </h3>
        <p class="text-sm text-soft">
          {#if sessions.runningHere}
            Making them now would disturb the numbers of the running session.
          {:else}
            Private, throw-away servers. Your own are not touched, and Targets removes these again.
          {/if}
        </p>
      {/if}
    </div>
    <Button look="primary" icon={FlaskConical} busy={making.busy} {onclick}>
      Make {makeable.length === 1 ? 'it' : 'them'} here
    </Button>
  </section>
{/if}
{#if notInstalled.length}
  <Note
    tone="info"
    message="{listed(notInstalled)} {notInstalled.length === 1 ? 'is' : 'are'} not installed here."
    advice="Install the server's package and open this study again, and DB Dyno makes a private one. Or add a server of your own."
  />
{/if}

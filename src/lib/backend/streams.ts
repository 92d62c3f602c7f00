import { Channel, invoke } from '@tauri-apps/api/core';
import { listen } from '@tauri-apps/api/event';
import { asProblem } from './call';
import type { Problem, RunEvent, SessionEvent } from './types';

type Failure = { type: 'problem'; problem: Problem };

/** Longer than the backend's poll, by which a second's progress and its points may be apart. */
const GATHER_MS = 200;
const held: (() => void)[] = [];
let gathering: ReturnType<typeof setTimeout> | undefined;

function release(): void {
  clearTimeout(gathering);
  gathering = undefined;
  // Each by itself, so that one that throws loses no other.
  for (const deliver of held.splice(0)) queueMicrotask(deliver);
}

function follow<Event extends { type: string }>(
  command: string,
  id: string,
  receive: (event: Event | Failure) => void,
) {
  let listening = true;
  let lastType = '';
  // Each frame costs the machine of the clients, so what comes every second shares one.
  const deliver = (event: Event | Failure) => {
    held.push(() => void (listening && receive(event)));
    const isRoutine = event.type === lastType && ['activity', 'timeline'].includes(lastType);
    lastType = event.type;
    if (isRoutine) gathering ??= setTimeout(release, GATHER_MS);
    else release();
  };
  const channel = new Channel<Event>(deliver);
  const started = invoke(command, { id, channel }).catch((error) =>
    deliver({ type: 'problem', problem: asProblem(error) }),
  );
  return () => {
    listening = false;
    void started.then(() => invoke('unfollow', { stream: channel.id }));
  };
}

/** Returns the function that stops following. */
export const followSession = (id: string, receive: (event: SessionEvent) => void) =>
  follow<SessionEvent>('follow_session', id, receive);

/** Returns the function that stops following. */
export const followRun = (id: string, receive: (event: RunEvent) => void) =>
  follow<RunEvent>('follow_run', id, receive);

/** The sessions or the queue may have changed, in whichever process. */
export function onListsChanged(changed: () => void): () => void {
  const listening = listen('lists-changed', changed);
  // For what changed before anybody listened.
  void listening.then(changed);
  return () => void listening.then((stop) => stop());
}

/** Files are dragged over the window, leave it again, or are dropped on it. */
export function onFiles(hover: (isOver: boolean) => void, drop: (paths: string[]) => void): void {
  void listen<boolean>('files-hovering', ({ payload }) => hover(payload));
  void listen<string[]>('files-dropped', ({ payload }) => {
    hover(false);
    drop(payload);
  });
}

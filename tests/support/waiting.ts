import { setTimeout as sleep } from 'node:timers/promises';

export { sleep };

type Falsy = false | 0 | '' | null | undefined;

/** Polls until `probe` gives something truthy. A probe that throws is tried again. */
export async function until<T>(
  what: string,
  probe: () => T | Falsy | Promise<T | Falsy>,
  timeoutMs = 150_000,
): Promise<T> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const began = Date.now();
    let cause: unknown;
    try {
      const found = await probe();
      if (found) return found;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}.`, { cause });
    // On a busy machine, a costly probe would slow down what it waits for.
    await sleep(Math.max(100, Math.min(3 * (Date.now() - began), 700)));
  }
}

// After a zoom, every panel is drawn in one frame, and before any legend asks for its values.

const underWay = new Set<Promise<unknown>>();

/** Gives its answer together with those of all that is urgent by then. */
export async function urgently<T>(ask: () => Promise<T>): Promise<T> {
  const asking = ask().finally(() => underWay.delete(asking));
  underWay.add(asking);
  const answer = await asking;
  await Promise.allSettled(underWay);
  return answer;
}

/** Once what is urgent has been done and painted. */
export async function afterUrgentWork<T>(ask: () => Promise<T>): Promise<T> {
  while (underWay.size) await Promise.allSettled(underWay);
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return ask();
}

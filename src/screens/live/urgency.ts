// After a zoom, every panel is drawn before any legend asks for its values.

const underWay = new Set<Promise<void>>();

export function urgently(work: () => Promise<void>): Promise<void> {
  const working = work().finally(() => underWay.delete(working));
  underWay.add(working);
  return working;
}

/** Once what is urgent has been done and painted. */
export async function afterUrgentWork(work: () => Promise<void>): Promise<void> {
  while (underWay.size) await Promise.allSettled(underWay);
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  await work();
}

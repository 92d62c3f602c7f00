import type { TargetNode, TargetView } from '$lib/backend/types';

/** A target's nodes. The short form is a primary at its URL, and a node for each other machine. */
export function nodesOf({ nodes, url, machines: [machine, ...others] }: TargetView): TargetNode[] {
  if (nodes.length) return nodes.map((node) => ({ ...node }));
  return [{ role: 'primary', machine, url }, ...others.map((machine) => ({ machine }))];
}

/** An empty field is an absent key. */
export const tidyNode = (node: TargetNode): TargetNode =>
  Object.fromEntries(
    Object.entries(node).flatMap(([key, text]) => (text?.trim() ? [[key, text.trim()]] : [])),
  );

/** Whether both lists name the same servers, whatever their commands are. */
export function sameServers(some: TargetNode[], others: TargetNode[]): boolean {
  const servers = (nodes: TargetNode[]) =>
    JSON.stringify(nodes.map(tidyNode).map(({ machine, url }) => [machine, url]));
  return servers(some) === servers(others);
}

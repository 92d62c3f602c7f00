interface Placed {
  machine?: string | null;
  role?: string | null;
}

/** What a machine holds: "primary, 2 × standby". A target of one node has no roles worth telling. */
export function rolesOn(machine: string, nodes: Placed[]): string {
  if (nodes.length < 2) return '';
  const roles = nodes.flatMap((node) => (node.machine === machine && node.role) || []);
  const spell = (role: string) => {
    const times = roles.filter((other) => other === role).length;
    return times > 1 ? `${times} × ${role}` : role;
  };
  return [...new Set(roles)].map(spell).join(', ');
}

/** "db1 (primary), db2 (standby)". */
export const placement = (machines: string[], nodes: Placed[]): string =>
  machines
    .map((name) => (rolesOn(name, nodes) ? `${name} (${rolesOn(name, nodes)})` : name))
    .join(', ');

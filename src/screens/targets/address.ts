import type { Address } from '$lib/backend/types';

export const blankAddress = (): Address => ({
  wire: 'postgres',
  host: '',
  port: null,
  socket: null,
  user: '',
  database: '',
  tls: 'prefer',
  tls_ca: null,
  tls_cert: null,
  tls_key: null,
});

/** The address without stray spaces, and without what the form hides for its kind. */
export function tidyAddress(form: Address): Address {
  const database = form.database.trim();
  if (form.wire === 'sqlite') return { ...blankAddress(), wire: 'sqlite', database };
  const file = (path: string | null) => (form.tls !== 'disable' && path?.trim()) || null;
  return {
    ...form,
    host: form.socket === null ? form.host.trim() : '',
    port: form.wire === 'mysql' && form.socket !== null ? null : form.port,
    socket: form.socket?.trim() || null,
    user: form.user.trim(),
    database,
    tls_ca: file(form.tls_ca),
    tls_cert: file(form.tls_cert),
    tls_key: file(form.tls_key),
  };
}

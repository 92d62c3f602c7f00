import type { SecretHome } from '$lib/backend/types';

export const secretHomes: Record<SecretHome, string> = {
  keyring: 'Kept in the system keyring, never in a file.',
  memory: 'No keyring is available, so it is kept in memory until you quit.',
};

import type { Database } from './database';

/** The command line of the real pgbench against a test database. */
export function pgbench(db: Database, ...flags: string[]): string[] {
  return ['pgbench', ...flags, db.url];
}

import type { Database } from './database';

/** The command line of the real sysbench, for one of its own scripts, against a test database. */
export function sysbench(db: Database, script: string, action: string, options = {}): string[] {
  const driver = db.engine === 'postgres' ? 'pgsql' : 'mysql';
  const login = { host: db.host, port: db.port, user: db.user, password: db.password };
  const flags = [
    ['db-driver', driver],
    ...Object.entries({ ...login, db: db.database }).map(([name, value]) => [
      `${driver}-${name}`,
      value,
    ]),
    ...Object.entries({ 'rand-type': 'uniform', ...options }),
  ];
  const spell = (value: unknown) => (value === true ? 'on' : value === false ? 'off' : value);
  return ['sysbench', script, ...flags.map(([name, value]) => `--${name}=${spell(value)}`), action];
}

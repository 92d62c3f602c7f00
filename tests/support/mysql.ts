// MariaDB from the system's packages, and MySQL from the checkout's cache.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import mysql from 'mysql2/promise';
import { issueCertificates } from './certificates';
import {
  type Admin,
  BENCH_PASSWORD,
  BENCH_USER,
  DatabaseServer,
  type Row,
  type ServerOptions,
  pinned,
} from './database';
import { mysqlFolder, temporaryFolder } from './paths';
import { LOOPBACK, freePort } from './ports';
import { Daemon, isRoot, output } from './processes';

const mysqld = join(mysqlFolder, 'bin', 'mysqld');

/** Why MySQL's tests cannot run here, if they cannot. */
export const mysqlMissing = existsSync(mysqld)
  ? undefined
  : 'MySQL is not installed; `npm test` installs it where micromamba is on PATH';

interface Flavour {
  engine: 'mariadb' | 'mysql';
  server: string;
  /** A program and its own flags. */
  initialise: [string, ...string[]];
  settings: Record<string, string>;
}

async function connect(socketPath: string, database?: string): Promise<Admin> {
  const connection = await mysql.createConnection({ socketPath, user: 'root', database });
  // A test may kill the server under an idle connection; a query still rejects.
  connection.on('error', () => {});
  return {
    async sql(text) {
      const [rows] = await connection.query(text);
      return Array.isArray(rows) ? (rows as Row[]) : [];
    },
    close: () => connection.end().catch(() => connection.destroy()),
  };
}

async function start(flavour: Flavour, options: ServerOptions): Promise<DatabaseServer> {
  const folder = temporaryFolder(flavour.engine);
  const socket = join(folder, 'server.sock');
  const port = await freePort();
  const tls = options.tls ? await issueCertificates(folder) : undefined;
  const common = [
    '--no-defaults',
    `--datadir=${join(folder, 'data')}`,
    `--tmpdir=${folder}`,
    ...(isRoot ? ['--user=root'] : []),
  ];
  const [initialiser, ...initialFlags] = flavour.initialise;
  await output([initialiser, ...common, ...initialFlags], { cwd: folder });

  const settings = {
    bind_address: LOOPBACK,
    port,
    socket,
    pid_file: join(folder, 'server.pid'),
    character_set_server: 'utf8mb4',
    innodb_flush_log_at_trx_commit: 2,
    ...flavour.settings,
    ...(tls && { ssl_ca: tls.ca, ssl_cert: tls.certificate, ssl_key: tls.key }),
    ...options.settings,
  };
  const flags = Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
  const command = pinned([flavour.server, ...common, ...flags], options.cpus);

  return DatabaseServer.launch(
    {
      engine: flavour.engine,
      folder,
      port,
      socket,
      ca: tls?.ca,
      daemon: new Daemon(command, join(folder, 'server.log'), { cwd: folder }),
      shutdownSignal: 'SIGTERM',
      connect: (database) => connect(socket, database),
      creationSql: (name) => [
        `CREATE DATABASE ${mysql.escapeId(name)}`,
        `GRANT ALL ON ${mysql.escapeId(name)}.* TO ${BENCH_USER}`,
      ],
    },
    [
      // Anonymous accounts, where the installer made them, would shadow ours.
      `DROP USER IF EXISTS ''@localhost`,
      `CREATE USER ${BENCH_USER} IDENTIFIED BY '${BENCH_PASSWORD}'`,
    ],
  );
}

/** A private MariaDB. `bench` has no global privilege. */
export function startMariadb(options: ServerOptions = {}): Promise<DatabaseServer> {
  const initialise: Flavour['initialise'] = [
    'mariadb-install-db',
    '--auth-root-authentication-method=normal',
    '--skip-test-db',
    '--skip-name-resolve',
  ];
  return start({ engine: 'mariadb', server: 'mariadbd', initialise, settings: {} }, options);
}

/** A private MySQL, which always offers TLS. Check `mysqlMissing` first. */
export function startMysql(options: ServerOptions = {}): Promise<DatabaseServer> {
  const initialise: Flavour['initialise'] = [mysqld, '--initialize-insecure'];
  const settings = { mysqlx: 'OFF', skip_log_bin: 'ON' };
  return start({ engine: 'mysql', server: mysqld, initialise, settings }, options);
}

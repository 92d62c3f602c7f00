// What differs between the lab's engines. Settings that are not named here are the engine's defaults.

import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as support from '../../../tests/support';
import { LINK } from './network';

export type ServerSettings = Record<string, string | number>;

/** Small, so that data that outgrow it load quickly. */
export const CACHE_MEGABYTES = 48;

export interface LabEngine {
  id: 'postgres' | 'mariadb';
  name: string;
  /** A server whose user may see what a monitoring account sees. */
  install(): Promise<support.DatabaseServer>;
  flags(settings: ServerSettings): string[];
  account?: support.Account;
  /** Ends it at once, and leaves no shared memory behind. */
  quit: NodeJS.Signals;
  durable: ServerSettings;
  everyAddress: ServerSettings;
  /** What a full cache adds to the memory that its processes have to themselves. */
  sharedMegabytes: number;
  /** Statements that write out what a load left dirty. */
  flush: string[];
  /** Statements that precede each run. */
  settle: string[];
  lockWaiters: string;
  primary: ServerSettings;
  /** Turns `folder`, which holds a copy of the primary's data, into its synchronous standby. */
  standby(folder: string, primary: support.Database): ServerSettings;
  standbyCount: string;
  /** About how often the standby flushes for one acknowledgement. */
  standbyFlushes: number;
}

const postgres: LabEngine = {
  id: 'postgres',
  name: 'PostgreSQL',
  async install() {
    const server = await support.startPostgres();
    await server.sql(`ALTER ROLE ${server.user} REPLICATION`);
    const rules = [`all all ${LINK.client}`, `replication all ${server.host}`];
    const lines = rules.map((rule) => `host ${rule}/32 scram-sha-256\n`);
    appendFileSync(join(server.folder, 'pg_hba.conf'), lines.join(''));
    return server;
  },
  flags: (settings) => Object.entries(settings).flatMap(([name, to]) => ['-c', `${name}=${to}`]),
  account: support.unprivileged,
  quit: 'SIGQUIT',
  durable: { fsync: 'on', shared_buffers: `${CACHE_MEGABYTES}MB`, checkpoint_timeout: '1h' },
  everyAddress: { listen_addresses: '0.0.0.0' },
  sharedMegabytes: CACHE_MEGABYTES + 12,
  flush: ['CHECKPOINT'],
  // Filling a new WAL segment with zeros would take a limited disk longer than the run.
  settle: ['SELECT pg_switch_wal()', `SELECT pg_logical_emit_message(true, '', '')`],
  lockWaiters: 'SELECT count(*) AS count FROM pg_locks WHERE NOT granted',
  primary: { synchronous_standby_names: 'standby' },
  standby(folder, { host, port, user, password }) {
    writeFileSync(join(folder, 'data', 'standby.signal'), '');
    return {
      data_directory: join(folder, 'data'),
      unix_socket_directories: folder,
      cluster_name: 'standby',
      primary_conninfo: `host=${host} port=${port} user=${user} password=${password}`,
    };
  },
  standbyCount: `SELECT count(*) FROM pg_stat_replication WHERE sync_state = 'sync'`,
  standbyFlushes: 1,
};

const status = (name: string) =>
  `SELECT variable_value AS count FROM information_schema.global_status WHERE variable_name = '${name}'`;

const mariadb: LabEngine = {
  id: 'mariadb',
  name: 'MariaDB',
  async install() {
    const server = await support.startMariadb();
    const privileges = 'PROCESS, BINLOG MONITOR, SLAVE MONITOR, REPLICATION SLAVE';
    await server.sql(`GRANT ${privileges} ON *.* TO ${server.user}`);
    return server;
  },
  flags: (settings) => Object.entries(settings).map(([name, to]) => `--${name}=${to}`),
  quit: 'SIGKILL',
  durable: { innodb_flush_log_at_trx_commit: 1, innodb_buffer_pool_size: `${CACHE_MEGABYTES}M` },
  everyAddress: { bind_address: '0.0.0.0', skip_name_resolve: 'ON' },
  sharedMegabytes: 0,
  flush: ['FLUSH TABLES sbtest1 FOR EXPORT'],
  settle: [],
  lockWaiters: status('Innodb_row_lock_current_waits'),
  primary: { server_id: 1, log_bin: 'binlog', rpl_semi_sync_master_enabled: 'ON' },
  standby(folder, { host, port, user, password }) {
    const source = `master_host = '${host}', master_port = ${port}, master_user = '${user}', master_password = '${password}'`;
    const script = join(folder, 'follow.sql');
    writeFileSync(
      script,
      `CHANGE MASTER TO ${source}, master_use_gtid = slave_pos;\nSTART SLAVE;\n`,
    );
    return {
      datadir: join(folder, 'data'),
      socket: join(folder, 'server.sock'),
      pid_file: join(folder, 'server.pid'),
      init_file: script,
      server_id: 2,
      rpl_semi_sync_slave_enabled: 'ON',
      // It acknowledges what is in its relay log, so that is the flush that a commit waits for.
      sync_relay_log: 1,
      innodb_flush_log_at_trx_commit: 2,
    };
  },
  standbyCount: status('Rpl_semi_sync_master_clients'),
  // One for each event of each transaction.
  standbyFlushes: 6,
};

export const ENGINES = [postgres, mariadb];

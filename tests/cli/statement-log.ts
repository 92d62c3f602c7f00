// What a server's own log says that a client sent, with the random values taken out.

import { type DatabaseServer, startMariadb, startPostgres } from '../support';

export interface Logged {
  connection: string;
  prepared: boolean;
  /** With the parameters written in. */
  sql: string;
}

export const loggingServers = {
  PostgreSQL: () => startPostgres({ settings: { log_statement: 'all', log_line_prefix: '%p ' } }),
  MariaDB: () => startMariadb({ settings: { general_log: 'ON', log_output: 'TABLE' } }),
};

function parsePostgres(log: string): Logged[] {
  const statements: Logged[] = [];
  const latest = new Map<string, Logged>();
  for (const line of log.replaceAll('\n\t', ' ').split('\n')) {
    const [, connection, kind, text] =
      /^(\d+) \w+: {2}(statement|execute|parameters)[^:]*: (.*)/i.exec(line) ?? [];
    if (kind === 'statement' || kind === 'execute') {
      statements.push({ connection, prepared: kind === 'execute', sql: text });
      latest.set(connection, statements.at(-1));
    } else if (kind && latest.has(connection)) {
      const values = [...text.matchAll(/\$\d+ = '([^']*)'/g)].map(([, value]) =>
        /^-?\d+$/.test(value) ? value : `'${value}'`,
      );
      const statement = latest.get(connection);
      statement.sql = statement.sql.replace(/\$(\d+)/g, (_, number) => values[number - 1]);
    }
  }
  return statements;
}

async function allDuring(server: DatabaseServer, action: () => Promise<unknown>) {
  if (server.engine === 'postgres') {
    const before = server.log().length;
    await action();
    return parsePostgres(server.log().slice(before));
  }
  await server.sql('TRUNCATE mysql.general_log');
  await action();
  const rows = await server.sql(
    `SELECT thread_id, command_type, argument FROM mysql.general_log
     WHERE command_type IN ('Query', 'Execute')`,
  );
  return rows.map((row) => ({
    connection: String(row.thread_id),
    prepared: row.command_type === 'Execute',
    sql: String(row.argument),
  }));
}

/** What the only client of a benchmark sent, from its first transaction on. */
export async function sentDuring(server: DatabaseServer, action: () => Promise<unknown>) {
  const byConnection = new Map<string, Logged[]>();
  for (const statement of await allDuring(server, action)) {
    if (!byConnection.has(statement.connection)) byConnection.set(statement.connection, []);
    byConnection.get(statement.connection).push(statement);
  }
  const isWork = ({ sql }: Logged) => /^BEGIN|sbtest|WHERE aid/.test(sql);
  const work = (statements: Logged[]) => statements.filter(isWork).length;
  const [busiest] = [...byConnection.values()].sort((a, b) => work(b) - work(a));
  return busiest.slice(busiest.findIndex(isWork));
}

/**
 * Keeps all that is not random: the text, the width of each range, the pattern of each string, and
 * whether an insert puts back the id that was just deleted or has MySQL generate one.
 */
export function shapeOf(sql: string, previous = '', generatedIds = true): string {
  const deleted = /^DELETE .* id=(\d+)/.exec(previous)?.[1];
  return sql
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/'[\d-]+'/g, (text) => text.replace(/\d/g, '#'))
    .replace(`VALUES (${deleted},`, 'VALUES (deleted,')
    .replace('VALUES (0,', generatedIds ? 'VALUES (generated,' : '$&')
    .replace(/BETWEEN (\d+) AND (\d+)/g, (_, from, to) => `BETWEEN n AND n_plus_${to - from}`)
    .replace(/(?<![\w+])-?\d+/g, 'n');
}

/** Whole transactions of `length` statements each. */
export function transactionsOf<T>(statements: T[], length: number): T[][] {
  return Array.from({ length: Math.floor(statements.length / length) }, (_, index) =>
    statements.slice(index * length, (index + 1) * length),
  );
}

// A workload's own SQL, between the profile and the editor.

import type {
  Check,
  ImportedScript,
  OwnTransaction,
  SqlText,
  WorkloadEntry,
} from '$lib/backend/types';
import { freeName } from '$lib/text/names';

export const OWN_SQL_KIND = 'custom';

export const textOf = (sql: SqlText | undefined): string => [sql ?? ''].flat().join('\n');

/** Several lines become a list, which reads and compares better in a saved profile. */
export const sqlOf = (text: string): SqlText => (text.includes('\n') ? text.split('\n') : text);

export const awaitsSqlApproval = ({ problem }: Check): boolean =>
  problem?.need?.type === 'approval' && problem.need.knob === 'sql';

export function addTransaction(entry: WorkloadEntry, given?: OwnTransaction): void {
  const others = entry.transactions ?? [];
  const name = freeName(
    given?.name ?? 'transaction',
    others.map(({ name }) => name),
  );
  entry.transactions = [...others, { sql: '', ...given, name }];
}

/** It takes the place of a blank transaction, and asks for pgbench's tables if it names them. */
export function addScript(entry: WorkloadEntry, script: ImportedScript): void {
  entry.transactions = entry.transactions?.filter(
    ({ sql, parameters }) => textOf(sql).trim() || parameters,
  );
  addTransaction(entry, script.transaction);
  if (script.names_pgbench_tables) entry.dataset ??= 'pgbench';
}

/** A transaction's part of all picks, unless it is alone or some weight makes no sense. */
export function shareOf(transaction: OwnTransaction, all: OwnTransaction[]): string | undefined {
  const weightOf = ({ weight }: OwnTransaction) => Number(weight ?? 1);
  const share = weightOf(transaction) / all.reduce((sum, each) => sum + weightOf(each), 0);
  if (all.length < 2 || !(share >= 0 && share <= 1)) return undefined;
  return `${Number((share * 100).toPrecision(3))}%`;
}

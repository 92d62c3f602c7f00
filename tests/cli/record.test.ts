// Table options, isolation, and what the record says about durability.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { SessionListing } from '../../src/lib/backend/types';
import { startMariadb, startPostgres } from '../support';
import { ENDLESS, cliFor, plan, refusal, runs, shared, startMeasuring, workload } from './fixtures';
import { contenders, settingsOf } from './labs';

const postgres = shared(() => startPostgres({ settings: { fsync: 'on' } }));
const mariadb = shared(() => startMariadb());

test("PostgreSQL's tables are made with a contender's options, and made again without", async () => {
  const db = await (await postgres()).createDatabase();
  const cli = cliFor(db.url);
  const table = () =>
    db.sql(`SELECT relpersistence, reloptions FROM pg_class WHERE relname = 'sbtest1'`);

  const [loose] = await runs(
    cli,
    contenders({ Loose: { table_options: { unlogged: true, fill_factor: 70 } } }),
  );
  expect(await table()).toEqual([{ relpersistence: 'u', reloptions: ['fillfactor=70'] }]);
  expect(loose.dataset.ddl[0]).toMatch(/CREATE UNLOGGED TABLE.*fillfactor/s);
  expect(loose.unsafe).toEqual(['unlogged tables']);

  const [plain] = await runs(cli);
  expect(await table()).toEqual([{ relpersistence: 'p', reloptions: null }]);
  expect([plain.dataset.reused, plain.unsafe]).toEqual([false, []]);
});

test("MariaDB's tables get a charset, and its transactions an isolation level", async () => {
  const db = await (await mariadb()).createDatabase();
  const cli = cliFor(db.url);
  const latin = { table_options: { charset: 'latin1' }, isolation: 'read committed' };
  await startMeasuring(cli, {
    ...contenders({ Latin: latin }),
    ...workload('oltp_read_write'),
    duration: ENDLESS,
  });

  const [table] = await db.sql(`SHOW TABLE STATUS LIKE 'sbtest1'`);
  expect(table.Collation).toMatch(/^latin1_/);
  const levels = `SELECT DISTINCT trx_isolation_level AS level FROM information_schema.innodb_trx`;
  // InnoDB renews this table only when it has not been read for 100 ms.
  await expect.poll(() => db.sql(levels), { interval: 250 }).toEqual([{ level: 'READ COMMITTED' }]);
});

test("PostgreSQL's transactions get an isolation level", async () => {
  const db = await (await postgres()).createDatabase();
  const strict = contenders({ Strict: { isolation: 'serializable' } });
  await startMeasuring(cliFor(db.url), {
    ...strict,
    ...workload('oltp_read_only'),
    duration: ENDLESS,
  });
  // Only serializable transactions take these.
  const locks = `SELECT count(*) FROM pg_locks WHERE mode = 'SIReadLock'`;
  await expect.poll(() => db.number(locks)).toBeGreaterThan(0);
});

test.for([
  [
    'a charset with SQL in it',
    mariadb,
    { table_options: { charset: 'latin1; DROP TABLE x' } },
    'charset',
  ],
  ['a level that it would ignore', postgres, { isolation: 'read uncommitted' }, 'read uncommitted'],
] as const)('a server is not given %s', async ([, server, entry, named]) => {
  const cli = cliFor((await server()).url);
  expect(await refusal(cli, ['run', cli.profile(contenders({ Odd: entry }))])).toContain(named);
});

test('a contender that gives up durability is marked wherever it is shown', async () => {
  const cli = cliFor((await (await postgres()).createDatabase()).url);
  const changes = contenders({ Careful: {}, Hasty: { knobs: { synchronous_commit: false } } });
  const marks = [[], ['synchronous_commit=off']];
  expect((await plan(cli, changes)).cells.map((cell) => cell.unsafe)).toEqual(marks);

  const profile = cli.profile(changes);
  for (const args of [
    ['plan', profile],
    ['run', profile],
    ['show', 'latest'],
    ['show', 'latest', '--settings'],
  ]) {
    const { stdout } = await cli.succeed(args);
    expect(stdout, args.join(' ')).toContain('Hasty [unsafe]');
    expect(stdout, args.join(' ')).not.toContain('Careful [unsafe]');
  }
  expect((await cli.succeed(['sessions'])).stdout).toMatch(/unsafe\n.* Hasty\n/);
  const report = await cli.json(['show', 'latest']);
  expect(report.runs.map((run) => run.unsafe)).toEqual(marks);
  expect([0, 1].map((run) => settingsOf(report, run).synchronous_commit)).toEqual(['on', 'off']);
  expect((await cli.json<SessionListing[]>(['sessions']))[0].unsafe_contenders).toEqual(['Hasty']);

  await cli.succeed(['export', 'latest', '--out', 'runs.csv']);
  const [header, ...rows] = readFileSync(join(cli.folder, 'runs.csv'), 'utf8')
    .trim()
    .split(/\r?\n/);
  const column = header.split(',').indexOf('unsafe');
  expect(rows.map((row) => row.split(',')[column])).toEqual(marks.map(String));
});

test('a server that was unsafe already is marked too', async () => {
  const [run] = await runs(cliFor((await (await mariadb()).createDatabase()).url));
  expect(run.unsafe).toEqual(['innodb_flush_log_at_trx_commit=2']);
});

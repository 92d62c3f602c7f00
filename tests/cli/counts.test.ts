// The figures that DB Dyno reports, against what the servers counted themselves.

import { describe, expect, test } from 'vitest';
import { type Database, mysqlMissing, startMariadb, startMysql, startPostgres } from '../support';
import { cliFor, runs, shared, sum, tpsTicksOf, warningsOf, workload } from './fixtures';

const CLIENTS = 4;

const postgres = shared(() =>
  startPostgres({
    settings: {
      shared_preload_libraries: 'pg_stat_statements',
      log_line_prefix: '%d %e ',
      deadlock_timeout: '20ms',
    },
  }),
);
const mariadb = shared(() => startMariadb());
const mysql = shared(() => startMysql());

async function status(db: Database, name: string): Promise<number> {
  return Number((await db.sql(`SHOW GLOBAL STATUS LIKE '${name}'`))[0].Value);
}

async function calls(db: Database, start: string): Promise<number> {
  await db.sql('CREATE EXTENSION IF NOT EXISTS pg_stat_statements');
  return db.number(
    `SELECT coalesce(sum(calls), 0) FROM pg_stat_statements WHERE query LIKE '${start}%'`,
  );
}

// pg_stat_statements counts a prepared COMMIT only once, so the statement before it stands in.
const COUNTERS = {
  oltp_point_select: (db) =>
    db.engine === 'postgres' ? calls(db, 'SELECT c FROM sbtest') : status(db, 'Com_stmt_execute'),
  oltp_read_write: (db) =>
    db.engine === 'postgres' ? calls(db, 'INSERT INTO sbtest') : status(db, 'Com_commit'),
};

function expectWithinOnePercent(reported: number, counted: number) {
  expect(reported).toBeGreaterThan(0);
  expect(Math.abs(reported / counted - 1), `${reported} against ${counted}`).toBeLessThan(0.01);
}

/** Every UPDATE first runs `action`. A table that gained the trigger later would be reloaded. */
async function withTrigger(action: string) {
  const db = await (await postgres()).createDatabase();
  await db.sql(
    `CREATE FUNCTION planted() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN ${action}; RETURN NULL; END $$`,
    `CREATE FUNCTION plant() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
       IF to_regclass('sbtest1') IS NOT NULL THEN
         CREATE OR REPLACE TRIGGER planted BEFORE UPDATE ON sbtest1 EXECUTE FUNCTION planted();
       END IF;
     END $$`,
    `CREATE EVENT TRIGGER plant ON ddl_command_end WHEN TAG IN ('CREATE TABLE') EXECUTE FUNCTION plant()`,
  );
  return cliFor(db.url);
}

describe.for([
  { name: 'PostgreSQL', server: postgres },
  { name: 'MariaDB', server: mariadb },
  { name: 'MySQL', server: mysql, missing: mysqlMissing },
])('on $name', ({ server, missing }) => {
  test.for(Object.keys(COUNTERS))(
    'the transactions of %s are within one percent of what the server counted',
    async (kind, { skip }) => {
      skip(Boolean(missing), missing);
      const db = await (await server()).createDatabase();
      const before = await COUNTERS[kind](db);
      const changes = { ...workload(kind, { tables: 2 }), clients: [CLIENTS], duration: '4s' };
      const [run] = await runs(cliFor(db.url), changes);
      const counted = (await COUNTERS[kind](db)) - before;

      // A slow machine completes so few that those in flight at the end would pass 1%.
      if (counted > 100 * CLIENTS) expectWithinOnePercent(run.transactions, counted);
      else expect(Math.abs(counted - run.transactions)).toBeLessThanOrEqual(CLIENTS);
      expect(run).toMatchObject({ status: 'ok', seconds: 4, errors: 0 });
      expect(run.tps).toBeCloseTo(run.transactions / 4, 5);
    },
  );

  test('the warm-up is stored but not counted, and every transaction is committed', async ({
    skip,
  }) => {
    skip(Boolean(missing), missing);
    const db = await (await server()).createDatabase();
    const cli = cliFor(db.url);
    const [run] = await runs(cli, { ...workload('oltp_insert'), warmup: '1s', duration: '2s' });
    const ticks = await tpsTicksOf(cli, run);

    expect(ticks.map((tick) => tick.in_warmup)).toEqual([true, false, false]);
    expect(ticks[1].value + ticks[2].value).toBe(run.transactions);
    const inserted = (await db.number('SELECT count(*) FROM sbtest1')) - 1000;
    expect(inserted - sum(ticks.map((tick) => tick.value))).toBeOneOf([0, 1, 2]);
  });
});

test('a delay planted in the server shows in the latency and bounds the rate', async () => {
  const cli = await withTrigger('PERFORM pg_sleep(0.05)');
  const [run] = await runs(cli, { ...workload('oltp_update_index'), duration: '2s' });
  const { mean, p50, p95, p99, max } = run.latency_ms;

  expect(Math.min(mean, p50)).toBeGreaterThan(49.5);
  expect([p50, p95, p99, max]).toEqual([p50, p95, p99, max].toSorted((a, b) => a - b));
  // Two clients cannot have waited longer than they ran, and waited for nearly all of it.
  expect(mean * run.transactions).toBeLessThanOrEqual(2 * 2000);
  expect(mean * run.transactions).toBeGreaterThan(2 * 1000);
});

describe('conflicts', () => {
  const contended = { ...workload('oltp_write_only', { rows: 5 }), clients: [8], duration: '2s' };
  const total = (run, code) => (run.retries_by_code[code] ?? 0) + (run.errors_by_code[code] ?? 0);

  test('are retried, and counted by code as PostgreSQL logged them', async () => {
    const server = await postgres();
    const db = await server.createDatabase();
    const knobs = { default_transaction_isolation: 'serializable' };
    const contenders = [{ name: 'Serializable', target: 'db', knobs }];
    const [run] = await runs(cliFor(db.url), { ...contended, contenders });

    expect(run.retries_by_code['40001']).toBeGreaterThan(0);
    expect(run.retries).toBe(sum(Object.values(run.retries_by_code)));
    for (const code of ['40001', '40P01', '23505']) {
      const logged = server.log().split(`${db.database} ${code} ERROR`).length - 1;
      expect(logged - total(run, code), code).toBeGreaterThanOrEqual(0);
      expect(logged - total(run, code), code).toBeLessThanOrEqual(8);
    }
  });

  test('are retried, and counted by code as MariaDB counted them', async () => {
    const db = await (await mariadb()).createDatabase();
    const before = await status(db, 'Innodb_deadlocks');
    const [run] = await runs(cliFor(db.url), contended);
    const deadlocks = (await status(db, 'Innodb_deadlocks')) - before;

    expect(run.retries_by_code['1213']).toBeGreaterThan(0);
    expect(Math.abs(deadlocks - total(run, '1213'))).toBeLessThanOrEqual(8);
  });

  test('become errors once the retries are used up, and are no transactions', async () => {
    // Three attempts in four fail, in turn.
    const cli = await withTrigger(
      `IF nextval(pg_get_serial_sequence('sbtest1', 'id')) % 4 <> 0 THEN RAISE serialization_failure; END IF`,
    );
    const changes = { ...workload('oltp_update_index'), clients: [1], max_retries: 2 };
    const [run] = await runs(cli, changes);

    // So a transaction is retried twice and fails, and the next one passes at once.
    expect(run.errors_by_code).toEqual({ '40001': run.errors });
    expect(run.errors).toBeGreaterThan(0);
    expect(Math.abs(run.retries - 2 * run.errors)).toBeLessThanOrEqual(2);
    expect(Math.abs(run.transactions - run.errors)).toBeLessThanOrEqual(1);
    expect(warningsOf(run)).toContain('errors');
  });
});

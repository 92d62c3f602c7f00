// The workload `custom`: what the servers receive from a profile's own SQL, and when.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Trial } from '../../src/lib/backend/types';
import {
  type Cli,
  type Database,
  mysqlMissing,
  output,
  pgbench,
  repository,
  startMariadb,
  startMysql,
  startPostgres,
} from '../support';
import {
  cliFor,
  ENDLESS,
  plan,
  refusal,
  reportOf,
  shared,
  sqliteFile,
  thorough,
  untilRun,
} from './fixtures';

const APPROVED = ['--approve', 'sql'];
const [shop] = JSON.parse(
  readFileSync(join(repository, 'profiles/own-sql.json'), 'utf8'),
).workloads;

const servers = {
  postgres: shared(() => startPostgres()),
  mariadb: shared(() => startMariadb()),
  mysql: shared(() => startMysql()),
};

async function on(engine: keyof typeof servers) {
  const db = await (await servers[engine]()).createDatabase();
  return { db, cli: cliFor(db.url) };
}

/** Makes a table that the benchmark's user may change and drop. */
async function handOver(db: Database, table: string, columns: string) {
  await db.sql(`CREATE TABLE ${table} (${columns})`);
  if (db.engine === 'postgres') await db.sql(`ALTER TABLE ${table} OWNER TO ${db.user}`);
}

const script = (sql: string | string[], more = {}) => ({
  workloads: [{ kind: 'custom', transactions: [{ name: 'only', sql }], ...more }],
});

const run = async (cli: Cli, changes: object) =>
  reportOf(await cli.run(['run', cli.profile(changes), '--json', ...APPROVED])).runs;

async function tried(cli: Cli, changes: object): Promise<Trial[]> {
  const { stdout, stderr } = await cli.run(['try', cli.profile(changes), '--json', ...APPROVED]);
  expect(stdout, stderr).toMatch(/^\[/);
  return JSON.parse(stdout);
}

async function storesEveryOrder(engine: keyof typeof servers) {
  const { db, cli } = await on(engine);
  await handOver(db, 'tally', 'run serial, orders int, wrong int');
  const tally = `INSERT INTO tally (orders, wrong)
    SELECT count(*), count(CASE WHEN total / price NOT IN (1, 2, 3, 4, 5) OR length(note) < 10 THEN 1 END)
    FROM shop_orders JOIN shop_items ON item = shop_items.id;`;
  const workloads = [{ ...shop, prepared: [false, true], cleanup: [tally, ...shop.cleanup] }];
  const runs = await run(cli, { workloads });

  const tallies = await db.sql('SELECT orders, wrong FROM tally ORDER BY run');
  expect(runs.map(({ status, reason, errors }) => [status, reason, errors])).toEqual([
    ['ok', null, 0],
    ['ok', null, 0],
  ]);
  runs.forEach(({ operations: { browse, buy } }, index) => {
    // Each of the two clients may have had one under way at the end.
    expect([0, 1, 2]).toContain(Number(tallies[index].orders) - buy.transactions);
    expect(tallies[index].wrong).toBe(0);
    const picks = browse.transactions + buy.transactions;
    expect(buy.transactions).toBeGreaterThan(0);
    expect(Math.abs(buy.transactions - picks * 0.1)).toBeLessThan(6 * Math.sqrt(picks * 0.09) + 2);
  });
  await expect(db.sql('SELECT 1 FROM shop_items')).rejects.toThrow(/exist/);
}

test.for(['postgres', 'mariadb'] as const)(
  'the example stores every order that it counts on %s, plain and prepared',
  storesEveryOrder,
);

thorough.skipIf(mysqlMissing)('and on MySQL', () => storesEveryOrder('mysql'));

test('the plan shows the SQL, and none of it runs until it is approved', async () => {
  const cli = cliFor();
  const profile = cli.profile({ workloads: [shop] });
  const shown = await refusal(cli, ['plan', profile]);
  for (const line of [...shop.setup, ...shop.transactions[1].sql, ...shop.cleanup]) {
    expect(shown).toContain(line);
  }
  expect(await refusal(cli, ['run', profile, '--approve', 'archive_command'])).toContain(
    '--approve sql',
  );
  expect(await refusal(cli, ['try', profile])).toContain('--approve sql');
  expect(existsSync(sqliteFile(cli))).toBe(false);

  expect((await cli.succeed(['try', profile, ...APPROVED])).stdout).toMatch(
    /1,000 rows +INSERT INTO shop_items[^]*WHERE id = \d+\n +> price \| sold/,
  );
  expect((await run(cli, { workloads: [shop] }))[0].status).toBe('ok');
});

test.for([false, true])(
  'a script file does what it does in pgbench (prepared: %s)',
  async (prepared) => {
    const { db, cli } = await on('postgres');
    const lines = [
      "-- it's; a comment",
      '\\set a (:given + :scale * :client_id - 17) % 5 | 1 << 4',
      '\\set b CASE WHEN :a > 99 THEN 0 \\',
      '  ELSE abs(hash(:a, 7)) % 1000 + int(2.5) END',
      '\\set c sqrt(:b) / 3',
      "SELECT :b::int * 2 AS twice, 1.25 AS part, date '2024-02-29' AS day, :a > 0 AS sign \\gset p_",
      '\\sleep 1 ms',
      '\\if not :p_sign',
      '  \\set d :p_twice + :p_part',
      '\\elif :a < 0',
      '  \\set d -1',
      '\\else',
      '  \\set d NULL',
      '\\endif',
      `INSERT INTO seen VALUES (:a, :b, round(:c::numeric, 9), :d, ${prepared ? ':p_day' : "':p_day'"},`,
      `  repeat($$;'$$, :given) || ${prepared ? "'?'" : "to_char(time '13:05', 'HH24:MI')"} /* ; */);`,
    ];
    await handOver(db, 'seen', 'a int, b bigint, c numeric, d numeric, day date, text text');
    const mode = prepared ? 'prepared' : 'simple';
    const clean = cli.write('clean.sql', lines.join('\n'));
    await output(pgbench(db, '-nt1', '-M', mode, '-Dgiven=3', '-f', clean));

    const saved = cli.write('saved.sql', `\uFEFF${lines.join('\r\n')}\r\n`);
    const flags = [
      '-Dgiven=3',
      '--on',
      'db',
      '--out',
      'made.json',
      ...(prepared ? ['--prepared'] : []),
    ];
    await cli.succeed(['script', saved, ...flags]);
    cli.write('saved.sql', '');
    await cli.succeed(['try', 'made.json', ...APPROVED]);
    const [theirs, ...ours] = await db.sql('SELECT * FROM seen');
    expect(theirs.d).not.toBeNull();
    expect(ours).toEqual([theirs]);
  },
);

test("pgbench's own script gets its tables, and the balances add up", async () => {
  const { db, cli } = await on('postgres');
  const shown = await output(['sh', '-c', 'pgbench --show-script=tpcb-like 2>&1']);
  const made = await cli.succeed(['script', `${cli.write('tpcb.sql', shown)}@3`, '--on', 'db']);
  const [{ status, transactions }] = await run(cli, {
    workloads: JSON.parse(made.stdout).workloads,
  });
  expect(status).toBe('ok');
  expect([0, 1, 2]).toContain(
    (await db.number('SELECT count(*) FROM pgbench_history')) - transactions!,
  );
  expect(await db.number('SELECT sum(abalance) FROM pgbench_accounts')).toBe(
    await db.number('SELECT sum(delta) FROM pgbench_history'),
  );
});

test('what is not supported is refused with its line, in a file and in a profile', async () => {
  const cli = cliFor();
  const lines = ['SELECT 1;', '\\setshell x date', 'SELECT :x;'];
  cli.write('shell.sql', lines.join('\n'));
  expect(await refusal(cli, ['script', 'shell.sql', '--on', 'db'])).toContain(
    'Line 2 of shell.sql: \\setshell is not supported.',
  );
  const profile = cli.profile(script(lines));
  const line =
    readFileSync(profile, 'utf8')
      .split('\n')
      .findIndex((it) => it.includes('setshell')) + 1;
  expect(await refusal(cli, ['plan', profile])).toContain(`line ${line}: Line 2 of "only"`);

  const { checks } = await plan(cli, script("SELECT 'only MySQL\\'s';"));
  expect(checks.map(({ message }) => message).join()).toMatch(
    /will skip custom: Line 1.*never closed/,
  );
});

test('a retry has the same values, and a duplicate key fails only its transaction', async () => {
  const { db, cli } = await on('postgres');
  const setup = `CREATE SEQUENCE attempts; CREATE SEQUENCE last_seen; CREATE TABLE once (id int PRIMARY KEY);
    CREATE FUNCTION every_other(drawn bigint) RETURNS void LANGUAGE plpgsql AS $$ BEGIN
      IF nextval('attempts') % 2 = 1 THEN
        PERFORM setval('last_seen', drawn);
        RAISE serialization_failure;
      END IF;
      ASSERT currval('last_seen') = drawn;
    END $$;`;
  const transactions = [
    {
      name: 'conflict',
      sql: '\\set x random(1, 1000000000)\nBEGIN; SELECT every_other(:x); COMMIT;',
    },
    { name: 'duplicate', sql: 'BEGIN; INSERT INTO once VALUES (1); COMMIT;' },
  ];
  const [{ status, reason, operations }] = await run(cli, {
    ...script('', { setup, transactions }),
    clients: 1,
  });
  expect([status, reason]).toEqual(['ok', null]);
  expect([0, 1]).toContain(operations.conflict.retries - operations.conflict.transactions);
  expect(operations.duplicate).toMatchObject({ transactions: 1, retries: 0 });
  expect(operations.duplicate.errors).toBeGreaterThan(0);
  expect(await db.number('SELECT count(*) FROM once')).toBe(1);
});

test("the clean-up follows an error and a Stop, but spares a table that was someone else's", async () => {
  const { db, cli } = await on('postgres');
  const chores = {
    setup: 'CREATE TABLE t (id int);',
    cleanup: 'DROP TABLE missing; DROP TABLE t;',
  };
  const tables = () => db.number("SELECT count(*) FROM pg_tables WHERE tablename = 't'");

  const [failed] = await run(cli, script('BEGIN;\nSELECT nothing FROM t;\nEND;', chores));
  expect(failed.status).toBe('failed');
  expect(failed.reason).toContain('line 2 of "only": column "nothing" does not exist');
  expect(await tables()).toBe(0);

  const endless = script('BEGIN; INSERT INTO t VALUES (1); \\sleep 50 ms\nCOMMIT;', chores);
  const running = cli.start([
    'run',
    cli.profile({ ...endless, duration: ENDLESS }),
    '--json',
    ...APPROVED,
  ]);
  await untilRun(cli, 'a measured second', (it) => it.status === 'running' && it.transactions);
  running.signal('SIGINT');
  expect(reportOf(await running.ended).runs[0].status).toBe('interrupted');
  expect(await tables()).toBe(0);

  await handOver(db, 't', 'id int');
  expect((await run(cli, script('SELECT 1', chores)))[0].reason).toContain(
    'The clean-up was not run',
  );
  expect((await tried(cli, script('SELECT 1', chores)))[0].parts).toHaveLength(1);
  expect(await tables()).toBe(1);
});

test('a trial goes on after an error, and shows values as the server has them', async () => {
  const { cli } = await on('mariadb');
  const parameters = {
    day: { type: 'date', min: '2024-02-29', max: '2024-02-29' },
    price: { type: 'decimal', min: 1.5, max: 1.5 },
    word: { type: 'choice', values: ["it's \\"] },
  };
  const transactions = [
    { name: 'open', sql: 'BEGIN; INSERT INTO t (word) VALUES (1);' },
    { name: 'no row', sql: 'SELECT word FROM t \\gset' },
    {
      name: 'typed',
      parameters,
      sql: 'INSERT INTO t VALUES (:day, :price, :word); SELECT * FROM t;',
    },
  ];
  const setup = 'CREATE TABLE t (day date, price decimal(4, 2), word text)';
  for (const prepared of [false, true]) {
    const [{ parts }] = await tried(
      cli,
      script('', { setup, transactions, prepared, cleanup: 'DROP TABLE t' }),
    );
    expect(parts.map(({ problem }) => problem?.message)).toEqual([
      undefined,
      expect.stringContaining('ends inside a transaction'),
      expect.stringContaining('\\gset needs one row, and got 0'),
      undefined,
      undefined,
    ]);
    expect(parts[3].steps[0].text.includes('?')).toBe(prepared);
    expect(parts[3].steps[1].first_rows).toEqual([['2024-02-29', '1.50', "it's \\"]]);
  }
});

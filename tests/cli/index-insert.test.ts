// Inserts under 0 to 8 secondary indexes.

import { expect, test } from 'vitest';
import { startMariadb, startPostgres } from '../support';
import { cliFor, own, reportOf, runs } from './fixtures';

const entry = (options) => ({ kind: 'index_insert', rows: 500, ...options });
const INDEXES = {
  postgres: `pg_indexes WHERE tablename = 'index_insert'`,
  mariadb: `information_schema.statistics WHERE table_name = 'index_insert'`,
};

test.for([
  ['PostgreSQL', startPostgres],
  ['MariaDB', startMariadb],
])('on %s every run starts from the same table, and no key collides', async ([, start]) => {
  const server = await own(start());
  const workloads = [
    entry({ indexes: 0, keys: 'auto_increment' }),
    entry({ indexes: 1, keys: 'sequential', prepared: false }),
    entry({ indexes: 8, keys: 'random' }),
  ];
  const done = await runs(cliFor(server.url), { workloads, clients: [3] });

  for (const run of done) {
    expect(run).toMatchObject({ errors: 0, retries: 0, dataset: { reused: false, rows: 500 } });
    expect(run.checks).toMatchObject([{ name: 'Commits are stored', passed: true }]);
  }
  const built = (run) => run.dataset.ddl.filter((sql) => sql.startsWith('CREATE INDEX')).length;
  expect(done.map(built)).toEqual([0, 1, 8]);
  expect(await server.number(`SELECT count(*) FROM ${INDEXES[server.engine]}`)).toBe(9);
  const inserted = await server.number('SELECT count(*) FROM index_insert WHERE id % 2 = 1');
  expect(inserted - done[2].transactions).toBeOneOf([0, 1, 2, 3]);
});

test('local indexes are skipped, with the reason, where a table is in one piece', async () => {
  const cli = cliFor();
  const workloads = [entry({ indexes: 2, index_scope: ['global', 'local'] })];
  const done = reportOf(await cli.run(['run', cli.profile({ workloads }), '--json'])).runs;
  expect(done.map((run) => run.status)).toEqual(['ok', 'skipped']);
  expect(done[1].reason).toContain('no local indexes');
});

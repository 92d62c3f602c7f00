// SQL is typed in, tried once and run on the built-in SQLite target. Each test goes on from the last.

import { afterAll, beforeAll, expect, test } from 'vitest';
import { Desktop } from './desktop';
import type { Page } from './page';
import { fillAll, visit } from './steps';

const ENTER = '\uE007';

let desktop: Desktop, page: Page;

beforeAll(async () => {
  desktop = await Desktop.start();
  page = await desktop.open();
});

afterAll(() => desktop?.stop());

test('the editor points at a line that cannot run, and the plan shows the SQL', async () => {
  await visit(page, 'Plan');
  await page.click('Add contender');
  await page.click('Add workload');
  await fillAll(page, { Clients: '1', 'Warm-up': '0s', Duration: '1s' });
  await page.choose('Workload', 'custom');
  await fillAll(page.in('Workloads'), {
    'Set-up': 'CREATE TABLE t (id int);',
    Transaction: 'write',
    SQL: ['BEGIN;', 'INSERT INTO t VALUES (:id);', 'COMMIT;'].join(ENTER),
    'Clean-up': 'DROP TABLE t;',
  });
  await page.in('Transaction write').see('Line 2 of "write": nothing gives :id a value.');
  await page.click('Add parameter');
  await fillAll(page, { 'Name of the parameter': 'id', Least: '42', Greatest: '42' });

  await page.click('Read a pgbench script');
  const file = desktop.cli.write(
    'read.sql',
    '\\set n 6 * 7\r\nSELECT max(id) - :n AS gap FROM t;\r\n',
  );
  await desktop.chooseFile('Read a pgbench script', file);
  await page
    .in('SQL of custom')
    .see(/Run will ask you.*CREATE TABLE t.*min 42, max 42.*\\set n 6 \* 7/);
});

test('Run asks before any of it runs', async () => {
  await page.click('Run');
  await page.see(/Run this SQL\?.*DROP TABLE t/);
  await page.click('Cancel');
  expect(await desktop.cli.json(['sessions'])).toEqual([]);
});

test('Try once shows each statement as it was sent, and what came back', async () => {
  await page.click('Try once');
  await page.click('Approve and try');
  await page.see('Every statement succeeded on quick-start.');
  expect((await page.in('Trial of write').rows())[1]).toEqual([
    '2',
    'INSERT INTO t VALUES (42)',
    '1',
    expect.stringMatching(/^\d+\.\d\d ms$/),
  ]);
  await page.in('Trial of read').see('SELECT max(id) - 42 AS gap FROM t gap 0');
  await page.click('Done');

  await page.click('Run');
  const session = () =>
    desktop.cli.json(['show', 'latest']).then(
      ({ runs }) => runs[0],
      () => undefined,
    );
  await expect.poll(async () => (await session())?.status).toBe('ok');
  expect(Object.keys((await session())!.operations)).toEqual(['read', 'write']);
});

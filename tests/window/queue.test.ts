// Several sessions in turn, and what follows them. Each test goes on from where the last one ended.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { thorough } from '../cli/fixtures';
import { until } from '../support';
import { Desktop } from './desktop';
import { fillAll, visit } from './steps';

let desktop, page, notifications;

const statuses = async () =>
  (await desktop.cli.json(['sessions'])).map(({ name, status }) => `${name} ${status}`);

beforeAll(async () => {
  desktop = await Desktop.start();
  notifications = await desktop.watchNotifications();
  const { cli } = desktop;
  cli.inventory({
    db: `sqlite://${join(cli.folder, 'target.db')}`,
    gone: `sqlite://${join(cli.folder, 'no/such/folder.db')}`,
  });
  const first = cli.profile({ name: 'First', clients: [1], duration: '10m', rate: 50 });
  cli.write('data/window.json', { screen: 'plan', draft: JSON.parse(readFileSync(first, 'utf8')) });
  page = await desktop.open();
});

afterAll(() => desktop?.stop());

test('while a session runs, plans join the queue and can be reordered and removed', async () => {
  await page.in('Totals').see('Runs 1');
  await page.press('\n');
  await page.see('left in the session');
  await page.press('2');
  for (const name of ['Second', 'Unwanted', 'Hopeless']) {
    await fillAll(page, { 'Session name': name, Duration: '1s' });
    if (name === 'Hopeless') await page.choose('Target', 'gone');
    await page.click('Add to queue');
    await page.see(`“${name}” is in the queue`);
  }
  await page.press('j');
  await page.in('Unwanted').click('Remove');
  await page.in('Waiting').see('2 Hopeless');
  await page.in('Hopeless').click('Earlier');
  await page.in('Waiting').see(/^First Running 1 Hopeless .* 2 Second/);
  await page.click('Done');
});

test('quitting in a run asks first, and a No leaves it running', async () => {
  await page.press('q');
  await desktop.answer('Quit DB Dyno', 'Escape');
  expect(await statuses()).toEqual(['First running']);
});

test('Stop pauses the queue', async () => {
  await page.press('3');
  await page.see('left in the session');
  await page.press('.');
  await page.click('Stop session');
  await page.see('The queue is paused, with 2 sessions waiting');
  expect(await statuses()).toEqual(['First interrupted']);
});

thorough('a Yes stops the session, and the queue is kept, paused', async () => {
  await page.click('Resume');
  await page.see('left in the session');
  await page.press('q');
  await desktop.answer('Quit DB Dyno', 'Return');
  await expect.poll(statuses).toEqual(['First interrupted']);
  expect((await desktop.cli.json(['show', 'latest'])).reason).toBe('It was stopped.');
  await desktop.close().catch(() => {});
  page = await desktop.open();
  await page.in('Screens').see('Queue 2');
});

test('a refused entry says why and does not hold up the next, and each end is announced', async () => {
  await visit(page, 'Queue');
  await page.click('Continue');
  await page.in('Refused').see(/Hopeless.*gone: .*folder/);
  await until('the notification', () => notifications().includes('Finished: Second'));
  expect(notifications()).toMatch(/"Could not start: Hopeless"[^]*"1 of 1 run ok\."/);
  expect(await statuses()).toEqual(['Second ok', 'First interrupted']);
  await page.click('Done');
});

test('a deleted session comes back with Undo', async () => {
  await visit(page, 'Sessions');
  await page.in('Sessions').click('Finished Second');
  await page.click('Delete');
  await page.see('Recently deleted (1)');
  expect(await statuses()).toEqual(['First interrupted']);
  await page.press('z');
  await page.in('Sessions').see('Second');
  expect(await statuses()).toEqual(['Second ok', 'First interrupted']);
});

test("the log has the page's errors and the refusal, and no password", async () => {
  await page.script(`dispatchEvent(new ErrorEvent('error', { message: 'at pg://u:hunter2@h/d' }))`);
  const log = await until('the entry', async () => {
    const { stdout } = await desktop.cli.succeed(['log']);
    return stdout.includes('In the page: at pg://') && stdout;
  });
  expect(log).toMatch(/A queued profile failed .*gone: [^]* ended as ok, on sqlite 3/);
  expect(log).not.toContain('hunter2');
});

test('a study is mapped to targets, warns of another engine, and opens in Plan', async () => {
  await visit(page, 'Studies');
  await page.in('Studies').click('C ');
  await page.in('Totals').see('1 of 5 contenders');
  await page.choose('Target of SQLite', '');
  await page.see('Give at least one contender a target');
  await page.choose('Target of MySQL', 'db');
  await page.in('MySQL').see('db is not MySQL');
  await page.in('Totals').see('1 of 5 contenders');
  await page.click('Open in Plan');
  await page.in('Matrix').see('SQLite in place of MySQL');
});

test('a study can do without the limit that takes root', async () => {
  await visit(page, 'Studies');
  await page.in('Studies').click('D ');
  await page.choose('Target of MariaDB', 'db');
  await page.click('Run without the limit');
  await page.in('Totals').see('1 of 3 contenders');
  await page.click('Open in Plan');
  await until('the plan', async () =>
    (await page.field('Session name')).value.includes("(without the study's limits)"),
  );
});

thorough("a study's missing targets are made with one click", async ({ skip }) => {
  const names = ['pg', 'mariadb'];
  // Root's go outside the test's home folder, where they could be someone's own.
  skip(names.some((name) => existsSync(`/var/lib/dbdyno/${name}`)));
  onTestFinished(async () => {
    for (const name of names) await desktop.cli.run(['destroy', name]);
  });
  await page.press('6');
  await page.in('Studies').click('A ');
  await page.click('Make them here');
  await page.in('Totals').see('4 of 4 contenders');
  await page.click('Run');
  await page.see(/Nothing has been touched.*max_wal_size.*innodb_log_file_size/);
  await page.click('Cancel');
});

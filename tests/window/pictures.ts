// Takes the README's two pictures from a real session of about two minutes. Use a quiet machine
// and an optimised build:
//
//   DBDYNO_DESKTOP_BINARY=$PWD/target/release/dbdyno-desktop npx tsx tests/window/pictures.ts

import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { repository, startMariadb, startPostgres, startSshd } from '../support';
import { Desktop } from './desktop';
import { addMachine, addTarget, fillAll, savePng, visit } from './steps';

const images = process.argv[2] ?? join(repository, 'docs/images');

// Both commit durably and cache the whole dataset, as a fair comparison needs.
const postgres = await startPostgres({ settings: { fsync: 'on', shared_buffers: '256MB' } });
const mariadb = await startMariadb({
  settings: { innodb_flush_log_at_trx_commit: 1, innodb_buffer_pool_size: '256M' },
});
const sshd = await startSshd();
const desktop = await Desktop.start(2);
try {
  const page = await desktop.open();
  await visit(page, 'Targets');
  await addMachine(page, 'db1', sshd);
  await addTarget(page, 'pg', postgres.url, 'db1');
  await page.in('pg').see('Engine');
  await addTarget(page, 'maria', mariadb.url, 'db1');
  await page.in('maria').see('Engine');

  await visit(page, 'Plan');
  for (const part of ['contender', 'contender', 'workload']) await page.click(`Add ${part}`);
  await fillAll(page.in('Workloads'), { Tables: '4', Rows: '50000' });
  await fillAll(page, {
    Clients: '1, 4, 16',
    'Warm-up': '2s',
    Duration: '6s',
    Repeats: '3',
  });
  await page.in('Totals').see('Runs 18');
  await page.click('Run');

  await page.see(/Run 1[78] of 18.* Measured [56] s/, 600_000);
  const live = await page.screenshot();
  await page.see('Session Finished');
  await page.click('Make a figure');
  const figure = await savePng(desktop, page, join(desktop.cli.folder, 'figure.png'));

  mkdirSync(images, { recursive: true });
  writeFileSync(join(images, 'live.png'), live);
  writeFileSync(join(images, 'figure.png'), figure);
} finally {
  await Promise.all([desktop, postgres, mariadb, sshd].map((each) => each.stop()));
}

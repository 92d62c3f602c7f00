// Runs a study at laptop scale from the real window, as a new user would, and exports its figures
// for docs/studies.md. Use a quiet machine and an optimised build:
//
//   DBDYNO_DESKTOP_BINARY=$PWD/target/release/dbdyno-desktop npx tsx tests/window/study.ts A FOLDER
//
// FOLDER gets the figures and the data folder. The study's throw-away servers are removed again.

import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { SessionListing, Study } from '../../src/lib/backend/types';
import { mysqlFolder, sleep, until } from '../support';
import { Desktop } from './desktop';
import type { Page } from './page';
import { visit } from './steps';

const [letter = '', given = ''] = process.argv.slice(2);
if (!given) throw new Error('Give a study’s letter and a folder.');
const folder = resolve(given);
const LONGEST_MS = 20 * 60_000;
const made: string[] = [];

/** Each deployment that can gets a throw-away server. SQLite has the built-in target. */
async function giveTargets(page: Page, study: Study): Promise<void> {
  const cards = await page.script<string[]>(
    `return [...region.querySelectorAll('section:has(select[aria-label^="Target of"])')].map(named)`,
  );
  for (const [place, wanted] of study.laptop.targets.entries()) {
    const [card, name] = [page.in(cards[place]), `${letter.toLowerCase()}-${wanted.name}`];
    if (!['postgres', 'mysql', 'mariadb'].includes(wanted.engine)) continue;
    await card.click('Make a throw-away one');
    await page.fill('Name', name);
    await page.fill('Folder', join(folder, name));
    await page.click('Make target');
    made.push(name);
    const chosen = async () => (await card.field(`Target of ${wanted.contenders[0]}`)).value;
    await page.see('Open in Plan', 90_000);
    await until(`${name} to be chosen`, async () => (await chosen()) === name);
  }
}

/** Drawing Live would take CPU from the servers. */
async function runUnwatched(page: Page): Promise<void> {
  await page.click('Run');
  const asked = await page.see(/Change and run|Run 1 of/, 90_000);
  if (asked.includes('Change and run')) await page.click('Change and run');
  await page.see('Run 1 of', 90_000);
  await visit(page, 'Studies');
  const started = Date.now();
  for (;;) {
    await sleep(10_000);
    const [{ status, runs_ok, runs_failed }] = await cli.json<SessionListing[]>(['sessions']);
    const seconds = Math.round((Date.now() - started) / 1000);
    if (status !== 'running') {
      return console.log(`${status} in ${seconds} s: ${runs_ok} ok, ${runs_failed} failed`);
    }
    if (Date.now() - started > LONGEST_MS) await cli.succeed(['stop', 'latest']);
  }
}

async function exportFigures(page: Page): Promise<void> {
  await visit(page, 'Sessions');
  await page.click('Export');
  await page.click('Figures');
  await page.click('Save as…');
  await desktop.chooseFile('Save the figures', join(folder, `study-${letter}.png`));
  await page.see(/Saved .*study-/, 120_000);
  console.log(readdirSync(folder).filter((name) => name.startsWith(`study-${letter}`)));
}

mkdirSync(folder, { recursive: true });
const desktop = await Desktop.start(1, {
  DBDYNO_HOME: join(folder, 'data'),
  PATH: `${process.env.PATH}:/usr/sbin:${join(mysqlFolder, 'bin')}`,
});
const { cli } = desktop;
try {
  const study = (await cli.json<Study[]>(['studies'])).find((it) => it.letter === letter);
  if (!study) throw new Error(`There is no study ${letter}.`);
  const page = await desktop.open();
  try {
    await visit(page, 'Studies');
    await page.in('Studies').click(`${letter} `);
    await page.see(study.laptop.description);
    await giveTargets(page, study);
    await runUnwatched(page);
    await exportFigures(page);
  } finally {
    writeFileSync(join(folder, `window-${letter}.png`), await page.screenshot());
  }
} finally {
  await desktop.close();
  await cli.run(['restore']);
  for (const name of made) await cli.run(['destroy', name]);
  await desktop.stop();
}

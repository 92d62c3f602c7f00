// What a user does on the way to a first comparison.

import { existsSync, readFileSync } from 'node:fs';
import { until, type Sshd } from '../support';
import type { Desktop } from './desktop';
import type { Page } from './page';

export const visit = (page: Page, screen: string) => page.in('Screens').click(screen);

export async function addMachine(page: Page, name: string, sshd: Sshd): Promise<void> {
  await page.click('Add machine');
  await page.fill('SSH address', sshd.ssh);
  await page.fill('Name', name);
  await page.fill('Private key', sshd.key);
  await page.click('Save machine');
  await page.see(sshd.fingerprint);
  await page.click('Trust this key');
  await page.in(name).see('logical core');
}

/** Saving tests the target, so its card or a password prompt follows. */
export async function addTarget(page: Page, name: string, url: string, machine?: string) {
  await page.click('Add target');
  await page.fill('Name', name);
  await page.fill('Paste a URL', url);
  if (machine) await page.in('Runs on').click(machine);
  await page.click('Save target');
}

export async function fillAll(page: Page, fields: Record<string, string>): Promise<void> {
  for (const [label, text] of Object.entries(fields)) await page.fill(label, text);
}

export async function savePng(desktop: Desktop, page: Page, path: string): Promise<Buffer> {
  await page.click('Save PNG');
  await desktop.chooseFile('Save the figure', path);
  await until(path, () => existsSync(path));
  return readFileSync(path);
}

export const toNumber = (text = '') => Number(text.replaceAll(',', ''));

/** Reads a panel through its table view. */
export async function panelRows(page: Page, section: string, panel: string): Promise<string[][]> {
  await page.in(section).in(panel).click('Show as a table');
  await page.see(/ Time /);
  const rows = await page.rows();
  await page.click('Close');
  return rows;
}

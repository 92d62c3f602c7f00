// A throw-away PostgreSQL is made, tuned, put back and destroyed. Each test goes on from the last.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Desktop } from './desktop';
import { fillAll, visit } from './steps';

const MEASURING = /Measuring.*Transactions [1-9]/;

let desktop, page, folder, untouched;

const serverConfig = () => readFileSync(join(folder, 'data/postgresql.auto.conf'), 'utf8');

beforeAll(async () => {
  desktop = await Desktop.start();
  folder = join(desktop.cli.folder, 'lab');
  page = await desktop.open();
});

afterAll(async () => {
  // Its servers are nobody's children, so a failed test would leave them running.
  await desktop?.close().catch(() => {});
  await desktop?.cli.run(['destroy', 'lab']);
  await desktop?.stop();
});

describe('an engineer with only the programs of PostgreSQL', () => {
  test('makes a throw-away target with a standby', async () => {
    await page.see('Run on PostgreSQL');
    await visit(page, 'Targets');
    await page.click('Make a throw-away target');
    await page.choose('Engine', 'PostgreSQL');
    await page.fill('Folder', folder);
    await page.click('Add standby');
    await page.click('Make target');
    await page
      .in('lab')
      .see(/Engine PostgreSQL .* local \(primary, standby\) Standbys 1 asynchronous/);
    untouched = serverConfig();
  });

  test('picks a knob from the catalogue, and reads another from a file', async () => {
    await visit(page, 'Plan');
    await page.click('Add contender');
    await page.click('Add workload');
    await fillAll(page.in('Workloads'), { Tables: '1', Rows: '1000' });
    await fillAll(page, { Clients: '1', 'Warm-up': '0s', Duration: '10m', Repeats: '1' });

    await page.click('Add knob');
    await page.fill('Name of the knob', 'shared_buf');
    await page.in('Catalogue').click('shared_buffers');
    await page.in('shared_buffers').see(/restart Now 128MB · 128kB to/);
    await page.fill('Value of the knob', '48MB');

    await page.click('Read a config file');
    const file = desktop.cli.write('postgresql.conf', 'port = 1\nfsync = off # fast\n');
    await desktop.chooseFile('Read a config file', file);
    await page.in('Left out').see('1 port');
    await page.click('Set 1 knob');
    await page.in('Contenders').see('unsafe · fsync=off');
  });

  test('is shown every change before anything is touched', async () => {
    await page.in('Changes').see(/shared_buffers 128MB → 48MB/);
    await page.click('Run');
    expect(await page.see('Make these changes?')).toMatch(/fsync on → off.* \d+ restarts of lab/);
    expect(serverConfig()).toBe(untouched);
    await page.click('Change and run');
    await page.see(MEASURING);
    expect(serverConfig()).toContain('shared_buffers');
  });

  test('stops, and the server is as it was', async () => {
    await page.click('Stop');
    await page.click('Stop session');
    await page.see('Session Interrupted');
    expect(serverConfig()).toBe(untouched);
  });

  test('resumes, and sees what the run was given', async () => {
    await page.click('Resume');
    await page.see(/attempt 2.*Measuring.*Attempt 1 · Interrupted.*Transactions [1-9]/);
    await page.in('Matrix').see('unsafe');
    await page.click('Setup');
    await page.see(/shared_buffers lab standby 128MB 48MB 48MB restart/);
    await page.click('DDL');
    await page.see('CREATE TABLE');
    await page.click('Close');
  });

  test('ends the window with SIGTERM, which waits for the undo', async () => {
    await desktop.signal('SIGTERM');
    expect(serverConfig()).toBe(untouched);
  });

  test('kills the window in a run, and the next start puts the server back', async () => {
    page = await desktop.open();
    await visit(page, 'Sessions');
    await page.in('Sessions').see('unsafe');
    await page.fill('Search settings', 'shared_buffers');
    await page.in('Settings').see('shared_buffers 48MB');
    await page.click('Resume');
    await page.see(MEASURING);
    await desktop.signal('SIGKILL');
    expect(serverConfig()).toContain('shared_buffers');

    page = await desktop.open();
    await page.in('Undo').see(/Put back after an earlier session.*shared_buffers/);
    expect(serverConfig()).toBe(untouched);
  });

  test('destroys the target', async () => {
    await visit(page, 'Targets');
    await page.in('lab').click('Remove');
    await page.click('Destroy target');
    await page.see('Add your first database');
    expect(existsSync(folder)).toBe(false);
  });
});

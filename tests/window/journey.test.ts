// From an empty window to a comparison PNG. Each test goes on from where the last one ended.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { paletteFor } from '../../src/lib/charts/palette';
import { startMariadb, startPostgres, startSshd, until } from '../support';
import { Desktop } from './desktop';
import { readPng } from './png';
import { addMachine, addTarget, fillAll, panelRows, savePng, toNumber, visit } from './steps';

const NAME = '读写对比: PostgreSQL & <b>MariaDB</b>';

let desktop, page, postgres, mariadb, sshd, report;

beforeAll(async () => {
  desktop = await Desktop.start();
  postgres = await startPostgres();
  mariadb = await startMariadb();
  sshd = await startSshd();
  page = await desktop.open();
});

afterAll(() => Promise.all([desktop, postgres, mariadb, sshd].map((each) => each?.stop())));

describe('an engineer with an empty window', () => {
  test('adds a machine over SSH after approving its key', async () => {
    await page.click('1. Add targets');
    await addMachine(page, 'db1', sshd);
    const knownHosts = readFileSync(join(desktop.cli.home, '.ssh/known_hosts'), 'utf8');
    expect(knownHosts).toContain(readFileSync(sshd.knownHosts, 'utf8').split(' ')[2].trim());
  });

  test('adds PostgreSQL by its URL and sees the version', async () => {
    await addTarget(page, 'pg', postgres.url, 'db1');
    const [{ server_version }] = await postgres.sql('SHOW server_version');
    const card = await page.in('pg').see(`PostgreSQL ${server_version.split(' ')[0]}`);
    expect(card).toContain('Runs on db1');
    expect(card).not.toContain(postgres.password);
  });

  test('is told that a password is wrong, and is asked for the right one', async () => {
    await addTarget(page, 'maria', mariadb.urlAs(mariadb.user, 'wrong'), 'db1');
    const prompt = await page.see('Sign in');
    expect(prompt).toMatch(/password/i);
    expect(prompt).toContain('kept in memory');
    await page.fill('Password of bench', mariadb.password);
    await page.click('Continue');
    await page.in('maria').see(/Engine MariaDB \d+\.\d+/);
  });

  test('builds a matrix, and a faulty input is pointed out', async () => {
    await visit(page, 'Plan');
    await page.click('Add contender');
    await page.click('Add contender');
    await page.click('Add workload');
    await fillAll(page.in('Workloads'), { Tables: '2', Rows: '2,000' });
    await fillAll(page, { 'Session name': NAME, Clients: '1, 4', Repeats: '1', 'Warm-up': '1s' });

    await page.fill('Duration', 'soon');
    await page.see('"soon" is not a length of time');
    expect((await page.field('Duration')).invalid).toBe(true);

    await page.fill('Duration', '5s');
    await page.in('Totals').see('Runs 4 Time, without loading 24 s');
    expect(await page.in('Matrix').rows()).toEqual([
      ['MariaDB', '1 × 5 s', '1 × 5 s'],
      ['PostgreSQL', '1 × 5 s', '1 × 5 s'],
    ]);
    expect(await page.in('Checks').see(/\d+ passed/)).not.toContain('failed');
  });

  test('presses Run and sees TPS, CPU and IO arrive while the run goes on', async () => {
    await page.click('Run');
    const live = /Measuring.*Throughput TPS at .*TPS [1-9].* db1 .*CPU % at .*Disk[^%]* MB\/s at /;
    await page.see(live);
    await page.see('Session Finished', 120_000);
    report = await desktop.cli.json(['show', 'latest']);
    expect(report.runs.map((run) => run.status)).toEqual(['ok', 'ok', 'ok', 'ok']);
  });

  test('finds the draft again after a restart', async () => {
    await visit(page, 'Plan');
    const kept = join(desktop.cli.dataFolder, 'window.json');
    await until(
      'the screen to be kept',
      () => JSON.parse(readFileSync(kept, 'utf8')).screen === 'plan',
    );
    page = await desktop.open();
    expect((await page.field('Session name')).value).toBe(NAME);
    expect((await page.field('Clients')).value).toBe('1, 4');
    expect((await page.in('Workloads').field('Rows')).value).toBe('2000');
  });

  test('reopens the session, with the same figures as the command line gives', async () => {
    await visit(page, 'Sessions');
    await page.see(NAME);
    const results = page.in('Results of oltp_read_write');
    await results.see('PostgreSQL');
    const rows = await results.rows();
    for (const run of report.runs) {
      const row = rows.find((row) => row[0].includes(run.contender) && +row[1] === run.clients);
      expect(Math.abs(toNumber(row[3]) - run.tps)).toBeLessThanOrEqual(0.5);
    }

    await results.click('Finished PostgreSQL');
    const run = report.runs.find((run) => run.contender === 'PostgreSQL' && run.clients === 1);
    const seconds = await panelRows(page, 'Load', 'Throughput');
    const measured = seconds.filter(([time]) => !time.includes('warm-up'));
    expect(measured.reduce((sum, row) => sum + toNumber(row[1]), 0)).toBe(run.transactions);
    await page.in('Throughput').pointAtChart();
    await page.in('db1').in('CPU').see('at 0:03');
    const cpu = await panelRows(page, 'db1', 'CPU');
    expect(cpu.some((row) => toNumber(row[1]) > 0)).toBe(true);
  });

  test('saves a sharp PNG with a title, both lines and the conditions', async () => {
    await page.click('Make a figure');
    const image = readPng(await savePng(desktop, page, join(desktop.cli.folder, 'figure.png')));
    const { series, ink, faint } = paletteFor(false);
    expect(image.width).toBe(2700);
    expect(image.pixels(ink, 0, 0.1)).toBeGreaterThan(2000);
    expect(image.pixels(series[0], 0.2, 0.8)).toBeGreaterThan(5000);
    expect(image.pixels(series[1], 0.2, 0.8)).toBeGreaterThan(5000);
    expect(image.pixels(series[2])).toBe(0);
    expect(image.pixels(faint, 0.85, 1)).toBeGreaterThan(2000);
  });

  test('tags the session, finds it by the tag and exports it', async () => {
    await visit(page, 'Sessions');
    await page.click('Name, tags and notes');
    await page.fill('Tags', '调优，nvme');
    await page.click('Save');
    await page.fill('Search', 'sata');
    await page.see('No session matches');
    await page.fill('Search', '调优');

    const path = join(desktop.cli.folder, 'results.csv');
    await page.click('Export');
    await page.click('Save as');
    await desktop.chooseFile('Export the session', path);
    const csv = await until(path, () => readFileSync(path, 'utf8'));
    expect(csv.trim().split('\n')).toHaveLength(1 + report.runs.length);
    expect((await desktop.cli.json(['show', 'latest'])).tags).toEqual(['调优', 'nvme']);
  });

  test('has left no password in the data folder', () => {
    const entries = readdirSync(desktop.cli.dataFolder, { recursive: true, withFileTypes: true });
    const files = entries.filter((entry) => entry.isFile());
    expect(files.map(({ name }) => name)).toContain('window.json');
    for (const { parentPath, name } of files) {
      expect(readFileSync(join(parentPath, name)).includes(postgres.password), name).toBe(false);
    }
  });
});

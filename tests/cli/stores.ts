// Data folders as other versions and mishaps leave them, and ways to look inside one.

import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Cli, output, repository } from '../support';
import { cliFor } from './fixtures';

export const FORMAT_1 = join(repository, 'tests/fixtures/format-1');
export const FORMAT_2 = join(repository, 'tests/fixtures/format-2');

export const storeOf = (cli: Cli) => join(cli.dataFolder, 'sessions.db');

/** What zstd makes of one frame or several. */
export function unpack(frames: Uint8Array): Buffer {
  return execFileSync('zstd', ['--decompress'], { input: frames, maxBuffer: 1 << 28 });
}

/** A CLI whose data folder has a fixture's store, which no later version has opened yet. */
export function cliWithOldStore(format = FORMAT_1): Cli {
  const cli = cliFor();
  const packed = readFileSync(join(format, 'sessions.db.zst'));
  cli.write('data/sessions.db', unpack(packed));
  return cli;
}

/** The lines that sqlite3 prints. It folds the write-ahead log into the file as it ends. */
export async function askFile(path: string, ...commands: string[]): Promise<string[]> {
  const printed = await output(['sqlite3', '-init', '/dev/null', path, ...commands]);
  return printed.split('\n').filter(Boolean);
}

export const askStore = (cli: Cli, ...commands: string[]) => askFile(storeOf(cli), ...commands);

/** Leaves the change in the write-ahead log, as a process does that is killed. */
export const changeInLog = (cli: Cli, sql: string) =>
  askStore(cli, '.dbconfig no_ckpt_on_close on', sql);

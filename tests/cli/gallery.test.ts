// The built-in studies on a user's own targets.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Study } from '../../src/lib/backend/types';
import { cliFor, refusal } from './fixtures';

test('a study is listed, and saved with its contenders mapped or left out', async () => {
  const cli = cliFor();
  const studies = await cli.json<Study[]>(['studies']);
  expect(studies.map(({ letter }) => letter).join('')).toBe('ABCDE');

  const others = ['mysql', 'mariadb', 'sqlite', 'seekdb'].flatMap((name) => ['--without', name]);
  const choices = ['--use', 'pg=db', ...others];
  const { stderr } = await cli.succeed(['study', 'c', ...choices, '--out', 'c.json']);
  expect(stderr).toContain('db is not PostgreSQL');
  expect(JSON.parse(readFileSync(join(cli.folder, 'c.json'), 'utf8')).contenders).toMatchObject([
    { name: 'SQLite in place of PostgreSQL', target: 'db' },
  ]);
  const planned = await cli.run(['study', 'c', ...choices, '--plan', '--json']);
  const saved = await cli.run(['plan', 'c.json', '--json']);
  expect(JSON.parse(planned.stdout).cells).toEqual(JSON.parse(saved.stdout).cells);
});

test('a study without its limits sets none, and says so', async () => {
  const cli = cliFor();
  const choices = ['--use', 'pg=db', '--without', 'mariadb', '--no-limits'];
  await cli.succeed(['study', 'A', ...choices, '--out', 'a.json']);
  const text = readFileSync(join(cli.folder, 'a.json'), 'utf8');
  expect(text).not.toContain('disk_write_limit');
  expect(JSON.parse(text).name).toContain("without the study's limits");
});

test.for([
  [['F'], 'no study "F"'],
  [['C'], 'Add --use pg=TARGET or --without pg'],
  [['C', '--without', 'mysq'], 'Did you mean'],
  [['C', '--use', 'pg=db', '--without', 'pg'], 'both --use and --without'],
  [['E', '--use', 'pg=nowhere', '--without', 'mysql'], 'no target "nowhere"'],
  [['E', '--without', 'pg', '--without', 'mysql'], 'Every contender is left out'],
] as const)('study %j is refused: %s', async ([args, words]) => {
  expect(await refusal(cliFor(), ['study', ...args])).toContain(words);
});

// `dbdyno knobs`: a live server's catalogue, presets, and knobs from a configuration file.

import { expect, test } from 'vitest';
import type { ImportedKnobs, KnobInfo, Preset } from '../../src/lib/backend/types';
import { startSshd } from '../support';
import { plan, shared } from './fixtures';
import { cliOn, contenders, sharedLab, tuned } from './labs';

const sshd = shared(() => startSshd());
const postgres = sharedLab(sshd, 'postgres');
const mariadb = sharedLab(sshd, 'mariadb');

test("a search gives PostgreSQL's value, unit, range, description and scope", async () => {
  const cli = cliOn(await postgres());
  const search = (...words: string[]) => cli.json<KnobInfo[]>(['knobs', 'db', ...words]);
  expect((await search('shared_buffers'))[0]).toMatchObject({
    name: 'shared_buffers',
    value: '128MB',
    unit: '8kB',
    domain: { type: 'number', min: 16 },
    description: expect.stringContaining('shared memory buffers'),
    scope: 'restart',
  });
  expect((await search('triggers', 'checkpoint')).map((it) => it.name)).toContain('max_wal_size');
  expect(await search(`'; --`)).toEqual([]);
  expect((await cli.succeed(['knobs', 'db', 'wal_buffers'])).stdout).toContain('needs a restart');

  const [swappiness] = await search('swappiness', '--machine');
  expect(swappiness).toMatchObject({ name: 'vm.swappiness', scope: 'machine' });
});

test.for([
  ['sort_buffer_size', '2MB', 'connection'],
  ['innodb_io_capacity', '200', 'server'],
  ['innodb_log_buffer_size', '16MB', 'restart'],
])("a search finds MariaDB's %s", async ([name, value, scope]) => {
  const [first] = await cliOn(await mariadb()).json<KnobInfo[]>(['knobs', 'db', name]);
  expect(first).toMatchObject({ name, value, scope, description: expect.any(String) });
});

test.for([
  ['PostgreSQL', postgres],
  ['MariaDB', mariadb],
] as const)('%s accepts each preset, and only the unsafe one is marked', async ([, server]) => {
  const cli = cliOn(await server());
  const presets = await cli.json<Preset[]>(['knobs', 'db', '--presets']);
  const entries = presets.map(({ name, knobs }) => [
    name,
    { knobs: Object.fromEntries(knobs.map((knob) => [knob.name, knob.value])) },
  ]);
  const { status, cells } = await plan(cli, contenders(Object.fromEntries(entries)));
  expect(status).toBe(0);
  expect(Object.fromEntries(cells.map((cell) => [cell.contender, cell.unsafe.length > 0]))).toEqual(
    {
      'production-safe': false,
      'rare checkpoints': false,
      unsafe: true,
    },
  );
});

test.for([
  [
    'postgresql.conf',
    postgres,
    `# Tuned\r\nmax_wal_size = 4GB\r\nport = 5433\r\nlog_line_prefix 'it''s # %p'  # mine\r\nno_such = 1\r\nmax_wal_size = '20GB'\r\n`,
    { max_wal_size: '20GB', log_line_prefix: "it's # %p" },
  ],
  [
    'my.cnf',
    mariadb,
    `[client]\nmax_allowed_packet = 1G\n[mysqld]\nport = 3307\ninnodb-io-capacity = 900\nno_such = 1\nloose-sort_buffer_size=8M\n`,
    { innodb_io_capacity: 900, sort_buffer_size: '8M' },
  ],
] as const)('a %s gives knobs that its server accepts', async ([name, server, text, knobs]) => {
  const cli = cliOn(await server());
  const imported = await cli.json<ImportedKnobs>(['knobs', 'db', '--from', cli.write(name, text)]);
  expect(imported.knobs).toEqual(knobs);
  expect(imported.left_out.map((it) => it.name)).toEqual(
    expect.arrayContaining(['port', 'no_such']),
  );
  expect((await plan(cli, tuned(imported.knobs))).status).toBe(0);
});

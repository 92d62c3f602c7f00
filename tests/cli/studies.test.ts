// The ready-made studies with standbys run unattended, and leave every server as it was found.

import { expect, test } from 'vitest';
import { capsMissing, startSshd } from '../support';
import { shared, thorough } from './fixtures';
import { ownLab, settingsOf } from './labs';
import { runStudy } from './study';

const sshd = shared(() => startSshd());
const rootSshd = shared(() => startSshd({ root: true }));

thorough('durability-ladder climbs from unlogged tables to two synchronous standbys', async () => {
  const report = await runStudy('durability-ladder', 'oltp_read_write', {
    pg: await ownLab(sshd, 'postgres'),
    'pg-two-sync': await ownLab(sshd, 'postgres', ['sync', 'sync']),
  });
  const had = report.runs.map((run, place) => {
    const settings = settingsOf(
      report,
      place,
      run.target === 'pg' ? 'pg' : `${run.target} primary`,
    );
    const nodes = Object.keys(run.tuning.settings).length;
    return [nodes, settings.max_wal_size, settings.synchronous_commit, ...run.unsafe].join(', ');
  });
  expect(had).toEqual([
    '1, 1GB, on, unlogged tables',
    '1, 20GB, on',
    '3, 20GB, remote_write',
    '3, 20GB, on',
    '3, 20GB, remote_apply',
  ]);
});

test('standbys-and-cpu-cap caps each primary, beside either kind of standby', async ({ skip }) => {
  if (capsMissing()) skip(capsMissing());
  const report = await runStudy('standbys-and-cpu-cap', 'oltp_insert', {
    'pg-sync': await ownLab(rootSshd, 'postgres', ['sync']),
    'pg-async': await ownLab(rootSshd, 'postgres', ['async']),
  });
  const had = report.runs.map((run, place) => [
    settingsOf(report, place, `${run.target} primary`).synchronous_standby_names,
    ...run.tuning.knobs
      .filter((it) => it.scope === 'machine')
      .map((it) => `${it.on}: ${it.name}=${it.actual}`),
  ]);
  expect(had).toEqual([
    ['FIRST 1 (standby1)', 'pg-sync primary: cpu_limit=1'],
    ['', 'pg-async primary: cpu_limit=1'],
  ]);
});

// TPC-H at scale 1, the scale of the known answers. Times are shown, but only answers are judged.

import type { SessionReport } from '../../src/lib/backend/types';
import { Cli, type DatabaseServer, startMariadb, startPostgres } from '../../tests/support';
import { peakMegabytes } from './memory';
import type { Finding, Settings } from './rounds';

const MEMORY_BAR_MB = 200;

/** With room for the data: on their default caches these would measure the disk, for an hour. */
const ENGINES: Record<string, () => Promise<DatabaseServer>> = {
  PostgreSQL: () =>
    startPostgres({ settings: { shared_buffers: '2GB', work_mem: '64MB', max_wal_size: '4GB' } }),
  MariaDB: () =>
    startMariadb({ settings: { innodb_buffer_pool_size: '2G', innodb_log_file_size: '1G' } }),
};

export async function tpch({ binary }: Settings): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [engine, start] of Object.entries(ENGINES)) {
    const [server, cli] = [await start(), new Cli(binary)];
    try {
      cli.inventory({ db: server.url });
      findings.push(...(await measure(engine, cli)));
    } finally {
      await cli.dispose();
      await server.stop();
    }
  }
  return findings;
}

async function measure(engine: string, cli: Cli): Promise<Finding[]> {
  const profile = cli.profile({ workloads: [{ kind: 'tpch', scale: 1 }], clients: [1] });
  const running = cli.start(['run', profile, '--json']);
  const peakMb = await peakMegabytes(running);
  const { stdout, stderr } = await running.ended;

  const run = stdout ? (JSON.parse(stdout) as SessionReport).runs[0] : undefined;
  if (!run?.queries) throw new Error(`${engine} ran no query:\n${stderr}`);
  const { each, total_seconds } = run.queries;
  for (const { name, seconds, answer } of each) {
    const outcome = answer ? (answer.fault ?? 'right') : 'no answer';
    console.error(`    ${engine} ${name}: ${seconds?.toFixed(2) ?? '-'} s, ${outcome}`);
  }
  const right = each.filter(({ answer }) => answer && !answer.fault).length;
  const loadSeconds = (run.dataset?.load_seconds ?? NaN) + (run.dataset?.index_seconds ?? NaN);
  const compared = run.checks.some(({ name, passed }) => name === 'Answers are right' && passed);
  return [
    {
      measure: `${engine}, TPC-H at scale 1: right answers`,
      dbdyno: `${right} in ${total_seconds?.toFixed(0)} s`,
      bar: 'all 22',
      passed: compared && right === 22,
    },
    {
      measure: `${engine}, TPC-H at scale 1: peak memory, MB`,
      dbdyno: `${peakMb.toFixed(0)}, loading in ${loadSeconds.toFixed(0)} s`,
      bar: `under ${MEMORY_BAR_MB}`,
      passed: peakMb < MEMORY_BAR_MB,
    },
  ];
}

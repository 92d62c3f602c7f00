// Whether TPC-C's terminals keep the specification's pace on a server that is never the limit.

import { Cli, startPostgres } from '../../tests/support';
import type { Finding, Settings } from './rounds';

/** About 2,600 new orders, which chance moves by under 1%. */
const DURATION = '20m';

export async function efficiency({ binary }: Settings): Promise<Finding[]> {
  const server = await startPostgres({ settings: { shared_buffers: '1GB' } });
  const cli = new Cli(binary);
  try {
    cli.inventory({ db: server.url });
    const workloads = [{ kind: 'tpcc', warehouses: 10, think_time: true }];
    const profile = cli.profile({ workloads, clients: [8], warmup: '10s', duration: DURATION });
    const [run] = (await cli.json(['run', profile])).runs;
    const percent = run?.efficiency_percent ?? NaN;
    return [
      {
        measure: 'PostgreSQL, tpcc on 10 warehouses with think times: efficiency, %',
        dbdyno: percent.toFixed(1),
        bar: '95 to 102',
        passed: percent >= 95 && percent <= 102,
      },
    ];
  } finally {
    await cli.dispose();
    await server.stop();
  }
}

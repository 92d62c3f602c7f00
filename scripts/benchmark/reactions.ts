// How soon Skip and Stop act, and how much a crash loses. Each is the worst of its rounds.

import { Cli, type Running, sleep, startPostgres, until } from '../../tests/support';
import type { Finding, Settings } from './rounds';

const CLIENTS = 16;
const BAR_SECONDS = 2;

type Command = 'skip' | 'stop';

export async function reactions({ binary, rounds }: Settings): Promise<Finding[]> {
  const server = await startPostgres();
  const cli = new Cli(binary);
  const clients = `SELECT count(*) FROM pg_stat_activity WHERE usename = '${server.user}'`;
  const latestRun = async () => (await cli.json(['show', 'latest'])).runs[0];

  async function startInserting() {
    const workloads = [{ kind: 'oltp_insert', rows: 1 }];
    const profile = cli.profile({ workloads, clients: [CLIENTS], duration: '10m' });
    const running = cli.start(['run', profile]);
    await until('a measured second', async () => {
      const run = await latestRun();
      return run?.status === 'running' && run.transactions;
    });
    return running;
  }

  /** From starting the command until the session's process and its connections are gone. */
  async function secondsTo(command: Command, running: Running): Promise<number> {
    const started = performance.now();
    await cli.succeed([command, 'latest']);
    await running.ended;
    await until('clients to go', async () => (await server.number(clients)) === 0);
    return (performance.now() - started) / 1000;
  }

  async function whileBlocked(command: Command): Promise<number> {
    const running = await startInserting();
    const locker = await server.connect();
    await locker.sql('BEGIN; LOCK TABLE sbtest1');
    const waiting = `${clients} AND wait_event_type = 'Lock'`;
    await until('clients to wait', async () => (await server.number(waiting)) === CLIENTS);
    return secondsTo(command, running).finally(() => locker.close());
  }

  async function whileLoading(): Promise<number> {
    const workloads = [{ kind: 'oltp_point_select', rows: 5_000_000 }];
    const running = cli.start(['run', cli.profile({ workloads })]);
    const arrived = 'SELECT sum(tuples_processed) FROM pg_stat_progress_copy';
    await until('rows to arrive', () => server.number(arrived));
    return secondsTo('stop', running);
  }

  /** The rows that the server has and the store does not know of, as seconds of the run. */
  async function secondsLost(phase: number): Promise<number> {
    const running = await startInserting();
    await sleep(1000 + 1000 * phase);
    running.signal('SIGKILL');
    await running.ended;
    const run = await latestRun();
    const inserted = (await server.number('SELECT count(*) FROM sbtest1')) - 1;
    return (inserted - (run?.transactions ?? 0)) / (run?.tps ?? 0);
  }

  async function worst(measure: string, once: (phase: number) => Promise<number>) {
    const count = Math.ceil(rounds / 2);
    let seconds = 0;
    for (let round = 1; round <= count; round++) {
      seconds = Math.max(seconds, await once(round / (count + 0.5)));
    }
    const bar = `at most ${BAR_SECONDS}`;
    return { measure, dbdyno: seconds.toFixed(2), bar, passed: seconds <= BAR_SECONDS };
  }

  try {
    cli.inventory({ db: server.url });
    return [
      await worst('Skip, all clients waiting for a lock: seconds', () => whileBlocked('skip')),
      await worst('Stop, all clients waiting for a lock: seconds', () => whileBlocked('stop')),
      await worst('Stop while loading: seconds', whileLoading),
      await worst('kill -9: seconds of the run lost', secondsLost),
    ];
  } finally {
    await cli.dispose();
    await server.stop();
  }
}

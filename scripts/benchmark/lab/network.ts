// Network namespaces that last as long as a process, so that this machine's network never changes.

import { readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Daemon, output, temporaryFolder } from '../../../tests/support';
import { type Scope, endNow } from '../scope';

/** RFC 5737 keeps these out of every real network. */
export const LINK = { server: '192.0.2.1', client: '192.0.2.2' };
const INTERFACE = 'eth0';

export class Network {
  private constructor(private readonly holder: number) {}

  static async open(scope: Scope): Promise<Network> {
    const log = join(temporaryFolder('network'), 'log');
    const holder = new Daemon(['unshare', '--net', 'sleep', 'infinity'], log);
    await holder.start(() => {
      const [own, ours] = [holder.pid, 'self'].map((pid) => readlinkSync(`/proc/${pid}/ns/net`));
      if (own === ours) throw new Error('Not yet.');
    });
    const network = new Network(holder.pid);
    scope.defer(() => endNow(network.holder));
    await network.run('ip link set lo up');
    return network;
  }

  /** Runs a command in it. */
  get under(): string[] {
    return ['nsenter', '--net', `--target=${this.holder}`];
  }

  /** A network for a client, joined to this one by a link of that speed in each direction. */
  async link(scope: Scope, megabits: number): Promise<Network> {
    const client = await Network.open(scope);
    await this.run(`ip link add ${INTERFACE} type veth peer ${INTERFACE} netns ${client.holder}`);
    const ends = [[this, LINK.server] as const, [client, LINK.client] as const];
    for (const [end, address] of ends) {
      await end.run(`ip address add ${address}/30 dev ${INTERFACE}`);
      await end.run(`ip link set ${INTERFACE} up`);
      await end.run(
        `tc qdisc add dev ${INTERFACE} root tbf rate ${megabits}mbit burst 16k latency 300ms`,
      );
    }
    return client;
  }

  receivedBytes(): number {
    const table = readFileSync(`/proc/${this.holder}/net/dev`, 'utf8');
    return Number(new RegExp(`${INTERFACE}: *(\\d+)`).exec(table)?.[1]);
  }

  private run(command: string): Promise<string> {
    return output([...this.under, ...command.split(' ')]);
  }
}

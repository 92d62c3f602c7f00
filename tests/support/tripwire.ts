// Sees each step by which a session changes a server, from outside, and can halt it at any one.
//
// Statements are seen by a relay in front of the database, changes to files by wrappers of cp, mv
// and rm on the SSH login's PATH, and commands by a call that the test writes into them. A step is
// reported when it has been done and the session has not yet heard so.

import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { type Server, type Socket, connect, createServer } from 'node:net';
import { join } from 'node:path';
import { removeFolder, temporaryFolder } from './paths';
import { LOOPBACK, freePort } from './ports';
import { bareEnvironment } from './processes';

const CHANGE =
  /(ALTER SYSTEM (?:SET|RESET)|SET GLOBAL|SET PERSIST_ONLY|RESET PERSIST)(?: IF EXISTS)? ["`](\w+)|pg_reload_conf/;
/** How DB Dyno asks whether it could set a variable. */
const REHEARSAL = "GLOBAL version = ''";
const LOAD = 'UPDATE sbtest1 SET c';

export class Tripwire {
  /** Since the last `arm`. */
  steps: string[] = [];
  private readonly folder = temporaryFolder('tripwire');
  private readonly listeners: Server[] = [];
  private readonly sockets = new Set<Socket>();
  private trap?: { at: number; spring(held: Socket): void };

  static async start(): Promise<Tripwire> {
    const wire = new Tripwire();
    const port = await wire.listen((caller) =>
      caller.once('data', (name) => wire.passes(String(name), caller) && caller.end('\n')),
    );
    wire.script('step', `exec 3<>/dev/tcp/${LOOPBACK}/${port}; printf %s "$*" >&3; read -r <&3`);
    for (const program of ['cp', 'mv', 'rm']) {
      wire.script(
        program,
        `file=\${!#}; [[ ${program} != rm || -e $file ]] || file=
        /bin/${program} "$@" || exit
        case $file in *.conf | *.cnf | *.dbdyno*) exec step ${program} "\${file##*/}" ;; esac`,
      );
    }
    return wire;
  }

  /** For `startSshd`. Its commands can then say `step NAME`. */
  get sshdSettings() {
    return { SetEnv: `PATH=${this.folder}:${bareEnvironment.PATH}` };
  }

  /** Gives a URL that leads to the same database through a relay. */
  async relay(url: URL): Promise<string> {
    const port = await this.listen((client) => {
      const server = this.track(connect({ host: LOOPBACK, port: +url.port, noDelay: true }));
      let awaited: string | undefined;
      client.on('data', (bytes) => {
        awaited ??= this.stepIn(bytes.toString('latin1'));
        server.write(bytes);
      });
      server.on('data', (bytes) => {
        if (awaited && !this.passes(awaited, client)) return void server.removeAllListeners('data');
        awaited = undefined;
        client.write(bytes);
      });
      client.once('close', () => server.end());
      server.once('close', () => client.end());
    });
    const relayed = new URL(url);
    [relayed.port, relayed.search] = [String(port), 'sslmode=disable'];
    return relayed.href;
  }

  /** Forgets the steps so far. Resolves at step `at`, from 0, with the connection that waits. */
  arm(at = Infinity): Promise<Socket> {
    this.steps = [];
    return new Promise((spring) => (this.trap = { at, spring }));
  }

  async stop(): Promise<void> {
    this.sockets.forEach((socket) => socket.destroy());
    await Promise.all(this.listeners.map((listener) => once(listener.close(), 'close')));
    removeFolder(this.folder);
  }

  private stepIn(message: string): string | undefined {
    if (message.includes(LOAD)) return this.steps.includes('load') ? undefined : 'load';
    const found = message.includes(REHEARSAL) ? null : CHANGE.exec(message);
    return found?.[1] ? `${found[1]} ${found[2]}` : found?.[0];
  }

  private passes(step: string, waiting: Socket): boolean {
    if (this.steps.push(step) - 1 !== this.trap?.at) return true;
    this.trap.spring(waiting);
    return false;
  }

  private script(name: string, text: string): void {
    writeFileSync(join(this.folder, name), `#!/bin/bash\n${text}\n`, { mode: 0o755 });
  }

  private track(socket: Socket): Socket {
    this.sockets.add(socket);
    return socket.on('error', () => {}).once('close', () => this.sockets.delete(socket));
  }

  private async listen(serve: (socket: Socket) => void): Promise<number> {
    const port = await freePort();
    const listener = createServer({ noDelay: true }, (socket) => serve(this.track(socket)));
    this.listeners.push(listener);
    await once(listener.listen(port, LOOPBACK), 'listening');
    return port;
  }
}

// A session bus of our own with an unlocked GNOME Keyring on it, and nothing else.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { removeFolder, temporaryFolder } from './paths';
import { Daemon, output } from './processes';

export interface Keyring {
  /** Points the CLI or the window at it. */
  env: NodeJS.ProcessEnv;
  stop(): Promise<void>;
}

export async function startKeyring(): Promise<Keyring> {
  const folder = temporaryFolder('keyring');
  const address = `unix:path=${join(folder, 'bus')}`;
  const env = { DBUS_SESSION_BUS_ADDRESS: address, HOME: folder, XDG_RUNTIME_DIR: folder };
  writeFileSync(join(folder, 'password'), 'login password');
  writeFileSync(
    join(folder, 'bus.conf'),
    `<busconfig><type>session</type><listen>${address}</listen><policy context="default">
       <allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>
     </policy></busconfig>`,
  );
  const daemon = (...command: string[]) =>
    new Daemon(command, join(folder, 'log'), { env, cwd: folder });
  const call = (...args: string[]) =>
    output(['dbus-send', '--session', '--print-reply', ...args], { env });

  const bus = daemon('dbus-daemon', '--nofork', '--config-file=bus.conf');
  await bus.start(() => call('--dest=org.freedesktop.DBus', '/', 'org.freedesktop.DBus.GetId'));
  const keyring = daemon(
    ...['sh', '-c', 'exec gnome-keyring-daemon --foreground --unlock -c secrets < password'],
  );
  await keyring.start(() =>
    call(
      ...['--dest=org.freedesktop.secrets', '/org/freedesktop/secrets/collection/login'],
      ...['org.freedesktop.DBus.Properties.Get', 'string:org.freedesktop.Secret.Collection'],
      'string:Locked',
    ),
  );
  return {
    env: { DBUS_SESSION_BUS_ADDRESS: address, DBDYNO_KEYRING: undefined },
    async stop() {
      await keyring.kill();
      await bus.kill();
      removeFolder(folder);
    },
  };
}

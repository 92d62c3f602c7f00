import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { LOOPBACK } from './ports';
import { output } from './processes';

export interface Certificates {
  ca: string;
  /** Valid for 127.0.0.1 only, so `localhost` is a name that does not match. */
  certificate: string;
  key: string;
}

/** Makes a new authority in `folder`, and a server certificate signed by it. */
export async function issueCertificates(folder: string): Promise<Certificates> {
  const request = (name: string, ...more: string[]) =>
    output(
      [
        ...'openssl req -x509 -days 2 -nodes -newkey ec'.split(' '),
        ...['-pkeyopt', 'ec_paramgen_curve:prime256v1', '-subj', `/CN=DB Dyno test ${name}`],
        ...['-keyout', `${name}.key`, '-out', `${name}.pem`, ...more],
      ],
      { cwd: folder },
    );
  await request('ca');
  await request(
    'server',
    ...['-CA', 'ca.pem', '-CAkey', 'ca.key', '-addext', `subjectAltName=IP:${LOOPBACK}`],
    ...['-addext', 'basicConstraints=critical,CA:FALSE'],
  );
  const key = join(folder, 'server.key');
  chmodSync(key, 0o600);
  return { ca: join(folder, 'ca.pem'), certificate: join(folder, 'server.pem'), key };
}

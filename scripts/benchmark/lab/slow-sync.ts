// Flushes that can be made slow while a server runs.

import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { output } from '../../../tests/support';
import type { Scope } from '../scope';

const SOURCE = fileURLToPath(new URL('slow-sync.c', import.meta.url));

export interface SlowSync {
  /** For the server's environment. */
  env: NodeJS.ProcessEnv;
  delay(scope: Scope, milliseconds: number): void;
}

export async function buildSlowSync(folder: string): Promise<SlowSync> {
  const [library, file] = [join(folder, 'sync.so'), join(folder, 'sync-delay')];
  await output(['cc', '-shared', '-fPIC', '-O2', '-o', library, SOURCE]);
  return {
    env: { LD_PRELOAD: library, SYNC_DELAY_FILE: file },
    delay(scope, milliseconds) {
      scope.defer(() => rmSync(file, { force: true }));
      writeFileSync(file, String(Math.round(milliseconds * 1000)));
    },
  };
}

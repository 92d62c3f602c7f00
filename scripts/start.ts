// `npm start`: installs what is missing, builds, and opens the window.

import { buildRelease } from './build';
import { Refusal, announce, run } from './commands';
import { binaryPath } from './layout';
import { provideBuildTools } from './prerequisites';

provideBuildTools();
buildRelease();

announce(`The command line is ${binaryPath('dbdyno', 'release')}`);
if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
  throw new Refusal(
    'DB Dyno is built, but there is no display for its window. Run `npm start` from a desktop, or use the command line.',
  );
}
announce('Opening DB Dyno');
run([binaryPath('dbdyno-desktop', 'release'), ...process.argv.slice(2)]);

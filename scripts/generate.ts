// `npm run generate`: rewrites the TypeScript types and the profile schema from the model crate.

import { run } from './commands';
import { provideBuildTools } from './prerequisites';

provideBuildTools();
// Naming the workspace keeps the features, and so the build, of `npm test`.
run(['cargo', 'test', '--workspace', '--test', 'generated'], { DBDYNO_GENERATE: '1' });

// Vitest's global set-up: one parent for all temporary folders, removed even if a test dies.

import { removeFolder, temporaryFolder } from './paths';

export default function setUp(): () => void {
  const previous = process.env.TMPDIR;
  const folder = temporaryFolder('tests');
  process.env.TMPDIR = folder;
  return () => {
    if (previous === undefined) delete process.env.TMPDIR;
    else process.env.TMPDIR = previous;
    removeFolder(folder);
  };
}

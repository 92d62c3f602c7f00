// The way into every script. It is plain JavaScript because it runs before node_modules exists.

import { spawnSync } from 'child_process';
import { existsSync, readFileSync } from 'fs';
import { fileURLToPath } from 'url';

const root = new URL('..', import.meta.url);

function packagesIn(lockFile) {
  const path = new URL(lockFile, root);
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')).packages : {};
}

function fail(message) {
  console.error(message);
  process.exit(1);
}

// What Vite runs on.
const [major, minor] = process.versions.node.split('.').map(Number);
if (!((major === 20 && minor >= 19) || (major === 22 && minor >= 12) || major > 22)) {
  fail(`DB Dyno needs Node.js 20.19+ or 22.12+, and this is ${process.version}. See nodejs.org.`);
}

const installed = packagesIn('node_modules/.package-lock.json');
const stale = Object.entries(packagesIn('package-lock.json')).some(([path, wanted]) =>
  path in installed ? installed[path].version !== wanted.version : path !== '' && !wanted.optional,
);
if (stale) {
  console.error('==> Installing the JavaScript packages into node_modules');
  const options = { cwd: fileURLToPath(root), stdio: 'inherit', shell: true };
  if (spawnSync('npm ci --include=dev --no-audit --no-fund', options).status !== 0) {
    fail('`npm ci` failed.');
  }
}

const [script] = process.argv.splice(2, 1);
import('tsx/esm/api')
  .then(({ register }) => {
    register();
    return import(`./${script}.ts`);
  })
  .catch((error) => fail(error.name === 'Refusal' ? `\n${error.message}` : error));

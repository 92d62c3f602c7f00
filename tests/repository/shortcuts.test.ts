// A shortcut presses the control that is marked with its name, and without one does nothing.

import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repository } from '../support/paths';

const read = (path: string) => readFileSync(join(repository, 'src', path), 'utf8');
const found = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, it]) => it);

test('every shortcut but Quit has a control', () => {
  const listed = found(read('lib/ui/shortcuts.ts'), /^ {2}(\w+): \{ key:/gm);
  const marked = readdirSync(join(repository, 'src'), { recursive: true, encoding: 'utf8' })
    .filter((path) => /\.svelte(\.ts)?$/.test(path))
    .flatMap((path) => found(read(path), /(?:shortcut="|shortcut: '|marked\(')(\w+)/g))
    .concat(found(read('Rail.svelte'), /screen: '(\w+)'/g));
  expect(listed.filter((name) => !marked.includes(name))).toEqual(['quit']);
});

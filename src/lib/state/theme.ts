import { MediaQuery } from 'svelte/reactivity';
import { preferences } from './preferences.svelte';

const systemIsDark = new MediaQuery('prefers-color-scheme: dark');

export const isDark = (): boolean =>
  preferences.theme === 'system' ? systemIsDark.current : preferences.theme === 'dark';

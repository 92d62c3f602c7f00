import { invoke } from '@tauri-apps/api/core';
import { getCurrentWindow } from '@tauri-apps/api/window';

export type Theme = 'system' | 'light' | 'dark';

export const readPreferences = () => invoke<Record<string, unknown>>('read_preferences');

export const writePreference = (key: string, value: unknown) =>
  invoke<void>('write_preference', { key, value });

/** Native dialogs and scroll bars follow it too. */
export function setTitleBarTheme(theme: Theme): void {
  void getCurrentWindow().setTheme(theme === 'system' ? null : theme);
}

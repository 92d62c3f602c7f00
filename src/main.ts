import '@fontsource-variable/inter';
import './app.css';
import { mount } from 'svelte';
import { asProblem } from '$lib/backend/call';
import { loadFonts } from '$lib/charts/setup';
import { catalog } from '$lib/state/catalog.svelte';
import { loadPreferences } from '$lib/state/preferences.svelte';
import { sessions } from '$lib/state/sessions.svelte';
import App from './App.svelte';
import StartupFailure from './StartupFailure.svelte';

try {
  await Promise.all([loadPreferences(), catalog.load(), loadFonts()]);
  await sessions.refresh();
  mount(App, { target: document.body });
} catch (error) {
  mount(StartupFailure, { target: document.body, props: { problem: asProblem(error) } });
}

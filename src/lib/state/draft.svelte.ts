import type { Profile } from '$lib/backend/types';
import { preferences } from './preferences.svelte';

/** The draft that was last replaced, so that a slip of the mouse loses no work. */
export const replacedDraft: { profile?: Profile } = $state({});

export function replaceDraft(profile: Profile): void {
  const { draft } = preferences;
  if (draft.contenders.length || draft.workloads.length) replacedDraft.profile = draft;
  preferences.draft = structuredClone(profile);
}

export function restoreDraft(): void {
  if (replacedDraft.profile) preferences.draft = replacedDraft.profile;
  replacedDraft.profile = undefined;
}

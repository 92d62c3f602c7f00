import type { SessionListing } from '$lib/backend/types';

const fold = (text: string) => text.normalize('NFKC').toLowerCase();

/** The sessions in which every word of the query occurs somewhere. */
export function searchSessions(sessions: SessionListing[], query: string): SessionListing[] {
  const words = fold(query).split(/\s+/);
  return sessions.filter((listing) => {
    const { session, name, status, notes, tags, contenders, workloads } = listing;
    const unsafe = listing.unsafe_contenders.length ? 'unsafe' : '';
    const text = fold(
      [name, status, unsafe, notes, ...tags, ...contenders, ...workloads].join('\n'),
    );
    return words.every((word) => text.includes(word) || session === word);
  });
}

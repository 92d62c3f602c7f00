// The verdict is tuned on one set and proved on the other. No column holds a value twice.
// A change to the verdict that a proof run prompts calls for new sizes there.

export interface Size {
  /** Unique across the sets. */
  number: number;
  clients: number;
  /** Of the table that fits in the engine's cache. */
  rows: number;
  /** Of the table that does not fit in memory. */
  manyRows: number;
  serverCores: number;
  clientCores: number;
  diskMegabytes: number;
  diskOperations: number;
  flushMs: number;
  linkMegabits: number;
}

export const SETS = {
  tuning: [
    {
      number: 1,
      clients: 16,
      rows: 40_000,
      manyRows: 1_000_000,
      serverCores: 0.3,
      clientCores: 0.12,
      diskMegabytes: 0.6,
      diskOperations: 60,
      flushMs: 25,
      linkMegabits: 20,
    },
  ],
  proof: [
    {
      number: 2,
      clients: 14,
      rows: 35_000,
      manyRows: 1_050_000,
      serverCores: 0.22,
      clientCores: 0.09,
      diskMegabytes: 0.75,
      diskOperations: 85,
      flushMs: 22,
      linkMegabits: 30,
    },
    {
      number: 3,
      clients: 26,
      rows: 55_000,
      manyRows: 1_150_000,
      serverCores: 0.35,
      clientCores: 0.13,
      diskMegabytes: 0.45,
      diskOperations: 45,
      flushMs: 35,
      linkMegabits: 14,
    },
  ],
} satisfies Record<string, Size[]>;

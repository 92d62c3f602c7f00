// The verdict is tuned on one set and proved on the other. No column holds a value twice.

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
      clients: 10,
      rows: 25_000,
      manyRows: 900_000,
      serverCores: 0.2,
      clientCores: 0.1,
      diskMegabytes: 0.8,
      diskOperations: 80,
      flushMs: 15,
      linkMegabits: 50,
    },
    {
      number: 3,
      clients: 28,
      rows: 60_000,
      manyRows: 1_200_000,
      serverCores: 0.45,
      clientCores: 0.15,
      diskMegabytes: 0.5,
      diskOperations: 40,
      flushMs: 40,
      linkMegabits: 12,
    },
  ],
} satisfies Record<string, Size[]>;

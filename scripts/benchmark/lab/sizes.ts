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
  proof: [
    {
      number: 4,
      clients: 12,
      rows: 30_000,
      manyRows: 950_000,
      serverCores: 0.25,
      clientCores: 0.11,
      diskMegabytes: 0.7,
      diskOperations: 90,
      flushMs: 20,
      linkMegabits: 35,
    },
    {
      number: 5,
      clients: 24,
      rows: 50_000,
      manyRows: 1_100_000,
      serverCores: 0.4,
      clientCores: 0.14,
      diskMegabytes: 0.55,
      diskOperations: 50,
      flushMs: 32,
      linkMegabits: 15,
    },
  ],
} satisfies Record<string, Size[]>;

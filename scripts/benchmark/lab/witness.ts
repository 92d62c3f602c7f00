// Evidence that a plant bit, gathered from the kernel or the server and never from DB Dyno.

import { sleep } from '../../../tests/support';

const INTERVAL_MS = 400;

export interface Witness {
  what: string;
  /** A counter, whose rate per second is judged. */
  read(): number | Promise<number>;
  /** It is a level instead, whose mean is judged. */
  level?: boolean;
  /** It is no share of 1. */
  absolute?: boolean;
  atLeast?: number;
  atMost?: number;
}

export interface Testimony {
  text: string;
  holds: boolean;
}

interface Reading {
  atMs: number;
  values: number[];
}

export function testify(witness: Omit<Witness, 'read'>, value: number): Testimony {
  const { what, absolute, atLeast = -Infinity, atMost = Infinity } = witness;
  const spell = (it: number) => (absolute ? it.toFixed(0) : `${(100 * it).toFixed(0)}%`);
  const holds = value >= atLeast && value <= atMost;
  const wanted = value > atMost ? `at most ${spell(atMost)}` : `at least ${spell(atLeast)}`;
  return { text: `${what} ${spell(value)}${holds ? '' : ` (wanted ${wanted})`}`, holds };
}

/** Reads the witnesses until `ended` says so. */
export async function record(witnesses: Witness[], ended: Promise<unknown>): Promise<Reading[]> {
  const over = ended.then(() => true);
  const readings: Reading[] = [];
  do {
    const values = await Promise.all(witnesses.map((witness) => witness.read()));
    readings.push({ atMs: Date.now(), values });
  } while (!(await Promise.race([over, sleep(INTERVAL_MS, false)])));
  return readings;
}

export function hear(witnesses: Witness[], readings: Reading[], fromMs: number, toMs: number) {
  const within = readings.filter(({ atMs }) => atMs >= fromMs && atMs <= toMs);
  const seconds = ((within.at(-1)?.atMs ?? NaN) - (within[0]?.atMs ?? NaN)) / 1000;
  return witnesses.map((witness, index) => {
    const values = within.map((reading) => reading.values[index] ?? NaN);
    const mean = values.reduce((sum, each) => sum + each, 0) / values.length;
    const rate = ((values.at(-1) ?? NaN) - (values[0] ?? NaN)) / seconds;
    return testify(witness, witness.level ? mean : rate);
  });
}

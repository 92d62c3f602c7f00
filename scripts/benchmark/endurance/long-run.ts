// Twelve hours of TPC-C on eight machines: recorded at speed under an open window, then reopened.

import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { descendants, sleep, until } from '../../../tests/support';
import type { Desktop } from '../../../tests/window/desktop';
import type { Page } from '../../../tests/window/page';
import { visit } from '../../../tests/window/steps';
import { highWaterMegabytes } from '../memory';
import { type Finding, median } from '../rounds';
import { type EnduranceSettings, TPCC, dataFolder, recording, replay } from './stores';
import { PANELS_DRAWN, cpuPercent, onDesktop, timed, typicallyUnder, under } from './window';

/** The run's last seconds take their real time. */
const LIVE_SECONDS = 25;
const CPU_SECONDS = 20;
/** Memory in the run's last stretch of this length is held against that in its first. */
const STRETCH_SECONDS = 1920;
const FLAT_PERCENT = 10;
const CLOSEST_ZOOM_SECONDS = 60;

/** In the page: whether the throughput's line is by far highest in the middle, as the replay's is. */
const SHOWS_SPIKE = `
  const canvas = document.querySelector('figure[aria-label=Throughput] canvas');
  const { width, height, data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
  const tops = [height, height];
  for (let at = 0; at < width * height; at++) {
    const [red, green, blue, alpha] = data.subarray(4 * at, 4 * at + 4);
    const side = Number(Math.abs((at % width) / width - 0.53) > 0.06);
    // The marks of checkpoints are violet, and stand above the line.
    if (alpha > 200 && blue - red > 80 && green > red) tops[side] = Math.min(tops[side], Math.floor(at / width));
  }
  return tops[1] < height && tops[1] - tops[0] > height / 5;`;

type Reading = { second: number; megabytes: number };

/** Shared pages count by their share, so that the processes add up. */
function megabytesOf(pids: number[]): number {
  const kilobytes = (pid: number) =>
    Number(/^Pss:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1]);
  return (pids.reduce((sum, pid) => sum + kilobytes(pid), 0) * 1024) / 1e6;
}

/** Since the last call. Ticks are packed once a minute, so readings in step would miss the peaks. */
function peakMegabytesOf(pid: number): number {
  const megabytes = highWaterMegabytes(pid);
  writeFileSync(`/proc/${pid}/clear_refs`, '5');
  return megabytes;
}

function flatness(subject: string, readings: Reading[], seconds: number): Finding {
  const peak = (from: number, to: number) =>
    Math.max(
      ...readings.flatMap((it) => (it.second >= from && it.second <= to ? it.megabytes : [])),
    );
  const [first, last] = [peak(0, STRETCH_SECONDS), peak(seconds - STRETCH_SECONDS, seconds)];
  const each = readings.filter((it) => it.second % 3600 === 0).map((it) => it.megabytes.toFixed(0));
  console.error(`    ${subject}, MB by the hour: ${each.join(' ')}`);
  return {
    measure: `${subject}: peak memory in the first / the last 32 minutes, MB`,
    dbdyno: `${first.toFixed(0)} / ${last.toFixed(0)}`,
    bar: `at most ${FLAT_PERCENT}% more`,
    passed: last <= first * (1 + FLAT_PERCENT / 100),
  };
}

async function record(folder: string, settings: EnduranceSettings): Promise<Finding[]> {
  const source = await recording('tpcc', { ...TPCC, duration: '45s' }, settings);
  const seconds = 60 * settings.replayMinutes;
  // The allocator keeps freed memory for a second, which at this speed is minutes of the run.
  process.env.MIMALLOC_PURGE_DELAY = '0';
  return onDesktop(settings, folder, async (desktop) => {
    const page = await desktop.open();
    await visit(page, 'Live');
    const app = desktop.appPid();
    const [recorder, window]: [Reading[], Reading[]] = [[], []];
    let [percent, summaryMs] = [Promise.resolve(NaN), NaN];
    await replay(settings, ['long', source, folder, seconds, LIVE_SECONDS], (word, number, pid) => {
      if (word === 'summary') summaryMs = number;
      if (word === 'live' && number === seconds - CPU_SECONDS - 2) {
        percent = cpuPercent(desktop, CPU_SECONDS);
      }
      if (word === 'summary' || number === seconds) return;
      recorder.push({ second: number, megabytes: peakMegabytesOf(pid) });
      window.push({ second: number, megabytes: megabytesOf([app, ...descendants(app)]) });
    });
    await until('the panels', () => page.script(`return ${PANELS_DRAWN}`));
    console.error(`    its summary was ready ${summaryMs} ms after its end`);
    return [
      flatness('the recording process', recorder, seconds),
      flatness('the window on Live', window, seconds),
      under(10, 'Live, in its last seconds: % of one core', await percent, 1),
    ];
  }).finally(() => delete process.env.MIMALLOC_PURGE_DELAY);
}

async function open(desktop: Desktop): Promise<[Page, number]> {
  const page = await desktop.open();
  await visit(page, 'Sessions');
  await page.see('Open a run to see its panels');
  return [page, await timed(page, `region.querySelector('tbody tr').click()`, PANELS_DRAWN)];
}

async function browse(desktop: Desktop, { rounds, replayMinutes }: EnduranceSettings) {
  const [openings, spikes]: [number[], boolean[]] = [[], []];
  const halvings = Math.floor(Math.log2((60 * replayMinutes) / CLOSEST_ZOOM_SECONDS));
  /** By how often the run's length has been halved. */
  const redraws = Array.from({ length: halvings + 1 }, (): number[] => []);
  for (let round = 0; round < Math.ceil(rounds / 2); round++) {
    const [page, ms] = await open(desktop);
    openings.push(ms);
    for (let step = 1; step <= 2 * halvings; step++) {
      await sleep(100);
      const click = `button('${step <= halvings ? 'Zoom in' : 'Zoom out'}').click()`;
      const ms = await timed(page.in('Panels'), click, PANELS_DRAWN);
      redraws[Math.min(step, 2 * halvings - step)]?.push(ms);
      if (round === 0) spikes.push(await page.script(SHOWS_SPIKE));
    }
  }
  const slowest = redraws.reduce((most, times) => (median(times) > median(most) ? times : most));
  const each = redraws.map((times) => median(times).toFixed(0));
  console.error(`    a zoom's ms, from the whole run down by halves: ${each.join(' ')}`);
  const kept = spikes.filter(Boolean).length;
  return [
    typicallyUnder(1000, 'opening it in a new window: ms', openings),
    typicallyUnder(100, 'a zoom, until every panel in view is redrawn: ms', redraws.flat()),
    typicallyUnder(100, 'a zoom to the width that is slowest: ms', slowest),
    {
      measure: 'zooms whose pixels show its one-second spike',
      dbdyno: `${kept} of ${spikes.length}`,
      bar: 'all',
      passed: kept === spikes.length,
    },
  ];
}

export async function longRun(settings: EnduranceSettings): Promise<Finding[]> {
  const findings: Finding[] = [];
  const folder = await dataFolder(`long-${settings.replayMinutes}`, settings, async (folder) => {
    findings.push(...(await record(folder, settings)));
  });
  const files = readdirSync(folder).filter((name) => name.startsWith('sessions.db'));
  const bytes = files.reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
  findings.push(under(300, 'the store, MB', bytes / 1e6));
  findings.push(...(await onDesktop(settings, folder, (desktop) => browse(desktop, settings))));
  return findings.map((it) => ({
    ...it,
    measure: `${settings.replayMinutes} minutes, ${it.measure}`,
  }));
}

// One planted run. Its profile and inventory hold only what a user would write.

import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Cli, type Database, removeFolder } from '../../../tests/support';
import { Scope, endNow } from '../scope';
import type { Load, Plant, Planted } from './plants';
import { type Site, besideServer, unpin } from './site';
import type { Size } from './sizes';
import { type Testimony, hear, record, testify } from './witness';

const TIMES = {
  loading: { warmup: 0, duration: 1 },
  control: { warmup: 0, duration: 2 },
  planted: { warmup: 1, duration: 6 },
};
type Times = typeof TIMES.planted;

/** Of the control's TPS. */
const BITTEN_SHARE = 0.6;
const PATIENCE_MS = 180_000;

/** A hypervisor that takes the core away can spoil a plant or its control. */
const ATTEMPTS = 3;

interface Choices {
  declare: boolean;
  keepAs?: string;
}

interface ReportedRun {
  tps: number;
  started_at: string;
  verdict?: { kind: string; summary: string } | null;
}

export interface Trial {
  testimonies: Testimony[];
  verdict: ReportedRun['verdict'];
  /** The inventory declared the disk's rating. */
  rated: boolean;
}

/** A site at one size, with the datasets and controls that its plants share. */
export class Bed {
  private readonly databases = new Map<Load['data'], Database>();
  private readonly controls = new Map<Load, number>();

  constructor(
    private readonly binary: string,
    private readonly site: Site,
    private readonly size: Size,
  ) {}

  /** A plant that did not bite is made again. The verdict has no say in that. */
  async try(plant: Plant, choices: Choices): Promise<Trial> {
    for (let attempt = 1; ; attempt++) {
      const trial = await this.tryOnce(plant, choices);
      const doubt = trial.testimonies.find(({ holds }) => !holds);
      if (!doubt || attempt === ATTEMPTS) return trial;
      console.error(`    ${plant.name} is planted again: ${doubt.text}`);
      if (plant.control) this.controls.delete(plant.control);
    }
  }

  private async tryOnce(plant: Plant, { declare, keepAs }: Choices) {
    const controlTps = plant.control && (await this.control(plant.control));
    const database = await this.prepare(plant.load);
    return Scope.around(async (scope): Promise<Trial> => {
      const planted = await plant.apply(scope, this.site, this.size);
      if (!declare) delete planted.rated;
      const { cli, run, testimonies } = await this.run(
        scope,
        database,
        plant.load,
        TIMES.planted,
        planted,
      );
      if (controlTps !== undefined) {
        const what = `${run.tps.toFixed(0)} TPS, of the control's`;
        testimonies.push(
          testify({ what, atMost: plant.slowedTo ?? BITTEN_SHARE }, run.tps / controlTps),
        );
      }
      if (keepAs) keep(cli, keepAs, plant, testimonies);
      return { testimonies, verdict: run.verdict, rated: planted.rated !== undefined };
    });
  }

  private async control(load: Load): Promise<number> {
    const known = this.controls.get(load);
    if (known !== undefined) return known;
    const database = await this.prepare(load);
    const { run } = await Scope.around((scope) => this.run(scope, database, load, TIMES.control));
    this.controls.set(load, run.tps);
    return run.tps;
  }

  private async prepare(load: Load): Promise<Database> {
    const { server, engine } = this.site;
    const database = this.databases.get(load.data) ?? (await server.createDatabase());
    if (!this.databases.has(load.data)) {
      await Scope.around((scope) => {
        unpin(scope, this.site);
        return this.run(scope, database, load, TIMES.loading);
      });
      await database.sql(...engine.flush);
      this.databases.set(load.data, database);
    }
    const warm = load.data === 'large' ? [] : ['SELECT max(c) FROM sbtest1'];
    await database.sql(...warm, ...engine.settle);
    return database;
  }

  private target({ url, port, host }: Database, planted: Planted): object {
    const { standby } = this.site;
    if (!standby) return { url: url.replace(host, planted.host ?? host), machines: ['local'] };
    const nodes = [
      { role: 'primary', machine: 'local', url },
      { role: 'standby', machine: 'local', url: url.replace(`:${port}/`, `:${standby.port}/`) },
    ];
    return { nodes };
  }

  private async run(scope: Scope, db: Database, load: Load, times: Times, planted: Planted = {}) {
    const cli = new Cli(this.binary);
    scope.defer(() => removeFolder(cli.folder));
    const machines = planted.rated ? { local: { limits: planted.rated } } : {};
    cli.write('data/inventory.json', {
      version: 1,
      machines,
      targets: { db: this.target(db, planted) },
    });
    const rows = load.data === 'large' ? this.size.manyRows : this.size.rows;
    const profile = cli.profile({
      workloads: [{ ...load.workload, tables: 1, rows }],
      clients: [load.clients ?? this.size.clients],
      ...times,
    });

    const { under = besideServer(this.site), witnesses = [] } = planted;
    const running = cli.start(['run', profile, '--json'], { under });
    const watchdog = setTimeout(() => running.signal('SIGKILL'), PATIENCE_MS);
    scope.defer(() => {
      clearTimeout(watchdog);
      if (!running.outcome) endNow(running.pid);
    });
    const readings = await record(witnesses, running.ended);
    const { status, stdout, stderr } = await running.ended;
    if (status !== 0) throw new Error(`dbdyno ended with ${status ?? 'a signal'}:\n${stderr}`);

    const [run] = (JSON.parse(stdout) as { runs: [ReportedRun] }).runs;
    const from = Date.parse(run.started_at) + 1000 * times.warmup;
    return { cli, run, testimonies: hear(witnesses, readings, from, from + 1000 * times.duration) };
  }
}

function keep(cli: Cli, folder: string, plant: Plant, testimonies: Testimony[]): void {
  if (existsSync(folder) && !existsSync(join(folder, 'planted'))) {
    throw new Error(`${folder} exists, and the lab did not make it.`);
  }
  removeFolder(folder);
  cpSync(cli.dataFolder, folder, { recursive: true });
  writeFileSync(join(folder, 'planted'), `${plant.kind}\n`);
  const doubts = testimonies.filter(({ holds }) => !holds).map(({ text }) => `${text}\n`);
  if (doubts.length > 0) writeFileSync(join(folder, 'did-not-bite'), doubts.join(''));
}

// Generated from the model crate by `npm run generate`.

export type About = { version: string, data_folder: string,
/**
 * Where passwords go on this machine.
 */
secrets: SecretHome, };

/**
 * What a running session is doing now.
 */
export type Activity = { run: string, phase: Phase,
/**
 * Rows, tables, clients or seconds, as the phase says.
 */
done: number, total: number, phase_seconds_left: number | null,
/**
 * The rest of this phase and all runs to come. Later loads come on top.
 */
session_seconds_left: number, };

export type Address = { wire: Wire, host: string,
/**
 * Absent means the wire's usual port.
 */
port: number | null,
/**
 * Used in place of the host: PostgreSQL's socket folder, or MySQL's socket file.
 */
socket: string | null, user: string,
/**
 * For SQLite, the path of the file. For YDB, a path that begins with a slash.
 */
database: string, tls: TlsMode, tls_ca: string | null, tls_cert: string | null, tls_key: string | null,
/**
 * The id of its engine, where that is not to be detected.
 */
engine?: string,
/**
 * The machine that it is reached through, by SSH, and as which it is written. No part of the URL.
 */
via?: string, };

/**
 * One execution of a query, with enough of its result to tell a wrong one.
 */
export type Answer = { nanoseconds: number, rows: number,
/**
 * Of the values that compare exactly.
 */
digest: string,
/**
 * Of the columns that compare within a tolerance.
 */
sums: Array<number>,
/**
 * How it differs from the known answer.
 */
fault: string | null, };

export type AppliedKnob = {
/**
 * The node or the machine.
 */
on: string, name: string, scope: KnobScope, asked: string,
/**
 * As it was read back.
 */
actual: string,
/**
 * As it was before the session.
 */
before: string | null, };

/**
 * A knob whose value the server would run, waiting for the user's approval.
 */
export type Approval = { knob: string, command: string, };

/**
 * How the transactions of a rate are spaced.
 */
export type Arrivals = "even" | "poisson";

export type Aspect = "durability" | "replicas" | "isolation" | "protocol" | "key_distribution" | "data_size" | "options" | "cache" | "hardware" | "load" | "wear" | "client_limited" | "failed_check" | "doubt" | "unstated";

export type AutoWarmup = { cap_seconds: number,
/**
 * Absent until the warm-up's length is known. Till then the cell's `warmup_seconds` is the cap.
 */
became_steady: boolean | null, };

export type BundleOrigin = {
/**
 * Without its folder.
 */
file: string, is_masked: boolean, };

export type Cache = "warm" | "cold";

/**
 * One cell of the matrix, with every override and sweep resolved.
 */
export type Cell = {
/**
 * With its swept knobs, if any: "PostgreSQL (work_mem=8MB)".
 */
contender: string, target: string,
/**
 * The entry's name, or else its kind.
 */
workload: string, kind: string,
/**
 * The swept options that tell this cell from its entry's others: "rows=1000". May be empty.
 */
variant: string,
/**
 * While a search has yet to find it, JSON has null, and Rust the most that may be tried.
 */
clients: number | null,
/**
 * Where the clients run. Never empty.
 */
load_machines: Array<string>,
/**
 * From 1.
 */
repeat: number,
/**
 * Both are 0 in a cell with `work`.
 */
warmup_seconds: number, duration_seconds: number, auto_warmup: AutoWarmup | null, search: Search | null,
/**
 * Each client's transactions, where the run ends by them and not by the clock.
 */
work: number | null, scoring: Scoring, sql: OwnSql | null,
/**
 * The profile's own, for any engine.
 */
ddl?: { [key in string]: { [key in string]: TableDdl } },
/**
 * Every resolved option: the workload's, `clients`, `warmup`, `duration`, `seed`,
 * `max_retries`, `cache`; `isolation`, `rate`, `arrivals` and `driver` if they are set; and each
 * `knobs.NAME`,
 * `machine_knobs.NAME` and `table_options.NAME`.
 */
params: { [key in string]: Scalar },
/**
 * The settings by which it gives up durability, as "fsync=off". A plan foresees them; a run
 * reads them from the server.
 */
unsafe: Array<string>, };

export type ChartKind = "sweep" | "peaks" | "latency_throughput" | "percentiles" | "types" | "time" | "buckets" | "scatter" | "queries" | "frontier" | "table" | "results" | "settings";

export type Check = {
/**
 * The name of a target or a machine.
 */
subject: string, topic: CheckTopic, outcome: CheckOutcome, message: string,
/**
 * The whole story of a warning or a failure.
 */
problem: Problem | null, };

export type CheckOutcome = "passed" | "warning" | "failed";

export type CheckTopic = "machine" | "reachability" | "privileges" | "tables" | "knobs" | "machine_knobs" | "restarts" | "cache" | "replicas" | "undo" | "workload" | "engine" | "connections" | "prepared_statements" | "open_files" | "disk_space";

/**
 * A plan as the checks leave it: in its final order, with its changes and restarts.
 */
export type CheckedPlan = { checks: Array<Check>,
/**
 * In the order in which they run.
 */
cells: Array<Cell>,
/**
 * Warm-up and measuring, with an estimate for probes and each automatic warm-up at its cap.
 * Loading, and runs that end by their work, come on top.
 */
run_seconds: number, targets: Array<TargetNeed>, listings: Array<SqlListing>,
/**
 * Known only once the checks have seen the servers.
 */
changes: Array<PlannedChange>,
/**
 * Known only then too, like the next.
 */
ddl: Array<PlannedDdl>, skips: Array<Skip>, };

export type ColumnPreview = { heading: string, role: ColumnRole,
/**
 * The first few.
 */
cells: Array<string>, };

export type ColumnRole = "ignored" | "contender" | "workload" | "clients" | "repeat" | "status" | "engine" | "cores" | "scale" | "param" | "query" | "metric" | "value" | "elapsed" | "duration" | "tps" | "qps" | "tpmc" | "transactions" | "errors" | "mean" | "p50" | "p90" | "p95" | "p99" | "max" | "query_time" | "query_total" | "other";

/**
 * A session, or one of its contenders.
 */
export type ComparedSide = { session: string, contender: string | null, };

export type Comparison = {
/**
 * The labels of the two sides.
 */
baseline: string, candidate: string, rows: Array<ComparisonRow>,
/**
 * The cells that only one side has.
 */
unmatched: Array<string>, differences: Array<Difference>, };

/**
 * Of the candidate.
 */
export type ComparisonOutcome = "faster" | "slower" | "inconclusive" | "indicative" | "broken" | "no_claim";

/**
 * The repeats of one cell, on both sides.
 */
export type ComparisonRow = {
/**
 * Absent where each side is one contender.
 */
contender: string | null, workload: string,
/**
 * "16 clients".
 */
load: string, measure: Measure,
/**
 * "TPS".
 */
unit: string, lower_is_better: boolean, baseline: Estimate, candidate: Estimate,
/**
 * The candidate's value over the baseline's.
 */
ratio: number | null,
/**
 * Its 95% interval, where both sides have three runs.
 */
interval: [number, number] | null, outcome: ComparisonOutcome,
/**
 * The same in words: "slower", "no claim: a check of the baseline's results failed".
 */
conclusion: string, };

/**
 * The public shape of `dbdyno check --json`. It holds no password and no address.
 */
export type Conformance = { status: ConformanceStatus, dbdyno_version: string,
/**
 * Of the machine that checked: "linux x86_64".
 */
platform: string, engine: string, engine_name: string, version: string, banner: string,
/**
 * How far the support of this engine had been verified before.
 */
verification: string, seconds: number, items: Array<ConformanceItem>,
/**
 * "Passed: 40 passed, 2 skipped." Empty while it runs, like `text`.
 */
summary: string,
/**
 * All of it, to paste into a bug report.
 */
text: string, };

export type ConformanceItem = { part: ConformancePart, name: string, outcome: ConformanceOutcome, detail: string, };

export type ConformanceOptions = {
/**
 * The user agrees to have a knob set and put back.
 */
knob: boolean,
/**
 * Parts, and kinds of workload. Empty means all.
 */
only: Array<string>,
/**
 * The length of each short run.
 */
seconds: number | null, };

export type ConformanceOutcome = "pending" | "running" | "passed" | "warned" | "failed" | "skipped";

/**
 * In the order in which they are checked.
 */
export type ConformancePart = "target" | "workloads" | "counters" | "conflict" | "knob" | "clean_up";

export type ConformanceStatus = "running" | "passed" | "failed" | "incomplete";

/**
 * A target plus knobs: one line on a figure. Its overrides beat the workload's.
 */
export type Contender = { name: string,
/**
 * The name of a target in the inventory.
 */
target: string,
/**
 * Settings of the engine. `standby:NAME` is a setting of the nodes with that role only.
 */
knobs?: { [key in string]: Setting },
/**
 * A sysctl such as `vm.dirty_ratio`, or `transparent_hugepage`, `cpu_governor`, `cpu_limit`,
 * `memory_limit` or `disk_write_limit`.
 */
machine_knobs?: { [key in string]: Setting },
/**
 * `unlogged`, `fill_factor`, `charset`, `partitions`, `index_scope` and `key_layout`.
 */
table_options?: { [key in string]: Setting },
/**
 * Default: the server's.
 */
isolation?: Isolation, cache?: Cache,
/**
 * Workload options that this contender overrides.
 */
options?: { [key in string]: Setting },
/**
 * The workloads that it takes part in, by name or kind. Default: all.
 */
workloads?: Array<string>, load_machines?: Array<string>, rate?: Setting, arrivals?: Arrivals, clients?: Setting, warmup?: Warmup, duration?: Seconds, repeats?: number, peak?: PeakOptions, };

export type Control = { "action": "skip", run: string, } | { "action": "stop" };

/**
 * A query that is run on the primary each second. It gives one number, or rows of a label and a
 * number.
 */
export type Counter = { sql: string, kind: CounterKind, unit?: string, };

export type CounterKind = "counter" | "gauge" | "buckets";

/**
 * The state of the data when a run began.
 */
export type DatasetUse = { reused: boolean, rows: number,
/**
 * Absent when the dataset was reused.
 */
load_seconds: number | null,
/**
 * Indexes, statistics and flushing after the rows were in.
 */
index_seconds: number | null,
/**
 * How many runs had written to it since it was loaded.
 */
earlier_writing_runs: number, ddl: Array<string>,
/**
 * Some of it came from the profile.
 */
is_own_ddl: boolean, };

export type DecimalMark = "point" | "comma";

/**
 * Something beside the engine and its knobs that could explain a result.
 */
export type Difference = { aspect: Aspect, message: string, };

/**
 * A whole block device.
 */
export type Disk = { name: string, model: string | null, size_bytes: number | null, rotational: boolean | null, };

export type Divisor = { contender: string, cores: number | null, price: Price | null, };

/**
 * What a page is asked to draw. It answers with one image after the other.
 */
export type Drawing = { figures: Array<FigureData>, image: ImageOptions,
/**
 * Or else PNG.
 */
as_svg: boolean, };

/**
 * The program that makes the load.
 */
export type Driver = "native" | "sysbench" | "pgbench" | "ydb";

export type EngineListing = { verification: string,
/**
 * As the store and a URL's `engine` spell it.
 */
id: string, name: string, wire: Wire,
/**
 * The versions that passed the conformance suite. Absent if it never met a live server.
 */
tested: string | null,
/**
 * What a new installation has.
 */
port: number | null, user: string, database: string,
/**
 * What is unusual about logging in.
 */
login_hint: string | null,
/**
 * Absent if it runs every workload.
 */
only: Restriction | null, table_options: Array<string>, has_local_indexes: boolean, };

export type Estimate = {
/**
 * The geometric mean of `runs`.
 */
value: number | null, interval: [number, number] | null, runs: Array<number>, };

export type Evidence = { text: string,
/**
 * The id of the panel that shows it.
 */
panel: string | null, };

export type Export = { subject: ExportSubject, kind: ExportKind, format: ExportFormat, image: ImageOptions,
/**
 * Replaces host names and addresses.
 */
mask: boolean,
/**
 * A report then has each figure's table only, and needs no display.
 */
without_images: boolean, };

export type ExportFormat = "csv" | "json" | "markdown" | "html" | "png" | "svg" | "bundle";

export type ExportKind = "results" | "ticks" | "settings" | "figure" | "figures" | "report" | "bundle";

export type ExportSubject = { "session": string } | { "figures": Array<NamedFigure> };

/**
 * What a file may leave unsaid of a run.
 */
export type Facts = { contender?: string | null, workload?: string | null, clients?: number | null, cores?: number | null, scale?: number | null, engine?: string | null, hardware?: string | null, credit?: string | null, };

export type Failure = "out_of_memory" | "server_died" | "knob" | "wrong_result" | "load_machine";

export type FigureCell = {
/**
 * Empty where nothing is known.
 */
text: string,
/**
 * The number that `text` rounds.
 */
value: number | null, tone: Tone, };

/**
 * What was chosen for the figure, and what else could be. None of it is drawn.
 */
export type FigureChoices = { charts: Array<ChartKind>, measure: Measure | null, measures: Array<Measure>, against: string | null,
/**
 * Each with its label.
 */
axes: Array<[string, string]>, operation: string | null, operations: Array<string>, group: Grouping | null, groups: Array<Grouping>, normalise: Normalisation | null, normalisations: Array<Normalisation>, baseline: string | null, baselines: Array<string>,
/**
 * What each contender's values are divided by.
 */
divisors: Array<Divisor>, filters: Array<FigureFilter>, shown_panels: Array<string>,
/**
 * Each id with its title.
 */
panels: Array<[string, string]>,
/**
 * What `hidden` can name.
 */
hideable: Array<string>,
/**
 * What `labels` can name.
 */
contenders: Array<string>, workloads: Array<string>,
/**
 * The words that stand unless the user writes others. An axis that cannot be named has none.
 */
title: string, subtitle: string, x_label: string, y_label: string,
/**
 * Absent where the axis cannot have a log scale.
 */
log_x: boolean | null, log_y: boolean | null, };

export type FigureColumn = { title: string, numeric: boolean, };

export type FigureData = { chart: ChartKind, title: string, subtitle: string,
/**
 * Empty where the table is the figure.
 */
plots: Array<FigurePlot>,
/**
 * How many plots must stand side by side. Absent where any number may.
 */
columns: number | null,
/**
 * The same numbers as the plots.
 */
table: FigureTable,
/**
 * Where imported runs come from, and what workloads require to be said. Always printed.
 */
notices: Array<string>,
/**
 * One paragraph each, printed inside the image too.
 */
conditions: Array<string>,
/**
 * What limited each run of a time series, if it was asked for.
 */
verdicts: Array<string>,
/**
 * Reasons for doubt, printed inside the image too.
 */
caveats: Array<string>, choices: FigureChoices, };

/**
 * One run of a frontier.
 */
export type FigureDot = { x: number, y: number, mix: string, };

/**
 * A param in which the runs differ.
 */
export type FigureFilter = { param: string, label: string, values: Array<Scalar>,
/**
 * What the chart keeps if it can show only one, and the user has not chosen.
 */
held: Scalar | null, };

export type FigureLine = {
/**
 * What edits call it, whatever its label.
 */
key: string, label: string, look: Look, points: Array<FigurePoint>,
/**
 * Only on a frontier.
 */
dots: Array<FigureDot>,
/**
 * Only in a time series. A null value is a gap.
 */
trace: Array<[number, number | null]>, };

/**
 * Words pinned to a point.
 */
export type FigureNote = { text: string, line: string,
/**
 * The point's place on the x axis, or in a time series its second. A lone bar needs none.
 */
at?: Scalar,
/**
 * Default: the first that has the point.
 */
plot?: string, };

export type FigurePlot = {
/**
 * What notes call it.
 */
key: string,
/**
 * Empty for a lone plot.
 */
title: string, shape: FigureShape, x_label: string,
/**
 * Every place on the x axis, rising. Those of groups count from 0, a measured axis has none,
 * and a time axis has its two ends.
 */
x_values: Array<number>,
/**
 * The same places in words.
 */
x_names: Array<string>,
/**
 * The label then says so.
 */
x_logarithmic: boolean,
/**
 * With the unit and the better direction.
 */
y_label: string, y_logarithmic: boolean,
/**
 * Plots that have the same one get the same y axis.
 */
scale: string | null, lines: Array<FigureLine>,
/**
 * Drawn as horizontal lines.
 */
limits: Array<PanelLimit>,
/**
 * The ends of the least-squares line.
 */
fit: [[number, number], [number, number]] | null, time: TimeFrame | null, };

export type FigurePoint = {
/**
 * What notes and baselines call it.
 */
place: string, x: number,
/**
 * The geometric mean of the runs. Absent where none finished, and where one is incomplete,
 * since the others would flatter the line: a gap, never a zero.
 */
y: number | null,
/**
 * The 95% interval of `y`, from three runs up.
 */
interval: [number, number] | null,
/**
 * Each finished run's own value.
 */
runs: Array<number>,
/**
 * How many runs failed here.
 */
failed: number,
/**
 * How many runs have no value because a query timed out or failed.
 */
incomplete: number,
/**
 * Those two in words: "out of memory".
 */
failure: string | null,
/**
 * What the axes do not tell: a frontier's mix of clients, "8+2", or a peak's "64 clients".
 */
tag: string | null,
/**
 * What limited most of its runs, if verdicts were asked for.
 */
verdict: string | null, note: string | null, };

export type FigureShape = "curves" | "bars" | "groups" | "path" | "scatter" | "shares" | "series";

/**
 * A choice that is absent, or that none of the runs has, is made to suit the runs.
 */
export type FigureSpec = {
/**
 * Whole sessions, with the runs that they gain later. Not in a profile.
 */
sessions?: Array<string>,
/**
 * Single runs. Not in a profile.
 */
runs?: Array<string>,
/**
 * Keeps the runs with these values: of `workload`, `contender`, `clients` or any other param.
 */
only?: { [key in string]: Setting }, chart?: ChartKind, measure?: Measure,
/**
 * The param on the x axis: `clients`, `rate`, an option of the workload, `knobs.NAME` or
 * `target.machines`. In a scatter, the name of a mean.
 */
against?: string,
/**
 * One type of transaction in place of all.
 */
operation?: string,
/**
 * The panels of a time series, from the top: "latency", "cpu" for every machine's, or "cpu@db1".
 */
panels?: Array<string>, group?: Grouping, normalise?: Normalisation,
/**
 * The place or the line that is 100%. Default: the first.
 */
baseline?: string,
/**
 * By contender, in place of what its machines have.
 */
cores?: { [key in string]: number },
/**
 * By contender, in place of what its machines cost.
 */
prices?: { [key in string]: Price }, language?: Language, title?: string, subtitle?: string, x_label?: string, y_label?: string, log_x?: boolean, log_y?: boolean,
/**
 * Other names for contenders and workloads.
 */
labels?: { [key in string]: string },
/**
 * Lines and workloads that come first, in this order.
 */
order?: Array<string>,
/**
 * By line, as "#0072b2".
 */
colours?: { [key in string]: string },
/**
 * Lines of a time series' panels, and rows of the settings table, to leave out.
 */
hidden?: Array<string>, notes?: Array<FigureNote>,
/**
 * Marks each point with what limited it. Default: false.
 */
verdicts?: boolean,
/**
 * Prints the reasons for doubt. Default: true.
 */
caveats?: boolean,
/**
 * Prints the hardware, versions and method. Default: true.
 */
conditions?: boolean, };

export type FigureTable = {
/**
 * What the numbers are, unless the columns say.
 */
caption: string, columns: Array<FigureColumn>,
/**
 * How many columns, from the left, name a row.
 */
keys: number, rows: Array<Array<FigureCell>>, };

export type FilePreview = { name: string,
/**
 * "sysbench 1.0.20", "CSV".
 */
format: string | null,
/**
 * A whole session, which is imported as it is.
 */
is_bundle: boolean,
/**
 * Why it cannot be imported as it stands. A table's `field` names the choice that would help.
 */
problem: Problem | null, notes: Array<string>, table: TablePreview | null, runs: Array<RunPreview>, };

/**
 * A pattern in one run, or across a session's runs.
 */
export type Finding = { kind: FindingKind, message: string, panel: string | null, };

export type FindingKind = "dips" | "level_shift" | "growing_lag" | "filling_disk" | "knee" | "limit_moves" | "correlation" | "different_answers";

/**
 * What gets a plot of its own, or among peaks a group of bars.
 */
export type Grouping = "workload" | "contender" | "together";

export type Handover = {
/**
 * In the session's setup, `local` is this machine.
 */
machine: string,
/**
 * Why no news comes from it. The session is then shown as it was last heard of.
 */
lost: Problem | null, };

export type Hardware = { hostname: string | null, os: string | null, kernel: string | null, architecture: string | null, cpu_model: string | null,
/**
 * Logical CPUs: what "100% CPU" means.
 */
cores: number | null, physical_cores: number | null, memory_bytes: number | null, disks: Array<Disk>, volumes: Array<Volume>,
/**
 * As the inventory declares them.
 */
limits: RatedLimits | null, price: Price | null, };

/**
 * A host key that no known_hosts file lists, waiting for the user's approval.
 */
export type HostKey = {
/**
 * As known_hosts spells it: `db1` or `[db1]:2222`.
 */
host: string, algorithm: string,
/**
 * As `ssh-keygen -l` prints it: `SHA256:…`.
 */
fingerprint: string, key_base64: string,
/**
 * The file that approval appends to.
 */
known_hosts: string, };

export type ImageOptions = { size: ImageSize,
/**
 * Pixels for each unit of the size, from 1 to 4.
 */
scale: number, dark: boolean, };

export type ImageSize = "blog" | "slide" | "paper";

export type ImportFile = { source: ImportSource, layout: TableLayout,
/**
 * For every run of the file that does not state them.
 */
facts: Facts,
/**
 * By the run's place in the file, from 0. Here a contender or a workload also renames.
 */
run_facts: { [key in string]: Facts }, };

export type ImportFormat = "sysbench" | "pgbench" | "benchbase" | "go_tpc" | "cockroach" | "hammerdb" | "benchmarksql" | "table" | "reference";

/**
 * The files of one session.
 */
export type ImportOrder = {
/**
 * Default: after the files.
 */
name: string | null, files: Array<ImportFile>, };

export type ImportPreview = {
/**
 * The session's.
 */
name: string, files: Array<FilePreview>, };

export type ImportSource = { "path": string } | { "text": string };

/**
 * The knobs of a configuration file.
 */
export type ImportedKnobs = { knobs: { [key in string]: Scalar }, left_out: Array<LeftOut>, };

/**
 * A script file, as a transaction.
 */
export type ImportedScript = { transaction: OwnTransaction, names_pgbench_tables: boolean, };

/**
 * An engine's programs, as found on a machine.
 */
export type Installation = { engine: string, engine_name: string, version: string, binaries: string,
/**
 * Where an instance could go, with the instance's name still to be appended.
 */
suggested_folder: string, };

export type Instance = {
/**
 * `postgres`, `mysql` or `mariadb`.
 */
engine: string,
/**
 * Default: `local`.
 */
machine?: string,
/**
 * An absolute path that does not exist yet, or an empty folder.
 */
folder: string,
/**
 * Default: one that follows from the folder.
 */
port?: number,
/**
 * The address by which clients and standbys reach it. Default: that of its machine.
 */
host?: string,
/**
 * The folder of the server's programs. Default: the newest that is found.
 */
binaries?: string, wal_folder?: string, standbys?: Array<Standby>, };

/**
 * The inventory as screens show it. It holds no password, even where the file does.
 */
export type InventoryView = { path: string,
/**
 * With `local` only if it has limits.
 */
machines: { [key in string]: Machine }, targets: { [key in string]: TargetView },
/**
 * The hosts that ~/.ssh/config names.
 */
ssh_aliases: Array<string>, };

export type Isolation = "read uncommitted" | "read committed" | "repeatable read" | "serializable";

export type KnobDomain = { "type": "flag" } | { "type": "number", min: number | null, max: number | null, whole: boolean, } | { "type": "choice", choices: Array<string>, } | { "type": "text" };

/**
 * An entry of a live server's catalogue.
 */
export type KnobInfo = { name: string,
/**
 * As people write it: "128MB".
 */
value: string,
/**
 * What a bare number counts: "8kB", "B", "ms".
 */
unit: string | null, domain: KnobDomain, description: string | null, scope: KnobScope,
/**
 * Why DB Dyno will not set it.
 */
refusal: string | null, };

/**
 * The least that it takes to change a knob.
 */
export type KnobScope = "connection" | "server" | "restart" | "machine";

export type Language = "en" | "zh";

export type Latency = { mean: number | null, p50: number | null, p90: number | null, p95: number | null, p99: number | null, max: number | null, };

export type LatencyLimit = { operation: string, limit_ms: number,
/**
 * Both absent if no such transaction completed.
 */
p90_ms: number | null, met: boolean | null, };

export type LeftOut = {
/**
 * From 1.
 */
line: number, name: string, reason: string, };

/**
 * Something that a session changed and that has not been put back.
 */
export type Leftover = { id: number, session: string,
/**
 * "The settings of pg: max_wal_size, shared_buffers".
 */
what: string,
/**
 * Why putting it back has just failed.
 */
problem: Problem | null, };

export type LoadShare = { machine: string,
/**
 * 0, where there were too few to go round.
 */
clients: number,
/**
 * The most by which its seconds may be off, through a misjudged clock and a late cue.
 */
clock_error_ms: number | null,
/**
 * How often its SSH connection dropped.
 */
lost_links: number, };

export type Look = {
/**
 * Its place in the palette.
 */
hue: number,
/**
 * From 0, the lightest, among the `shades` that share the hue.
 */
shade: number, shades: number, marker: number,
/**
 * The user's own, as "#0072b2".
 */
colour: string | null, };

/**
 * A Linux machine reached over SSH. What is left out comes from the SSH configuration.
 */
export type Machine = {
/**
 * `[user@]host[:port]`, where the host may be an alias. Empty for a machine that is only
 * watched through `node_exporter`, and for `local`.
 */
ssh?: string,
/**
 * The URL of its metrics, where there is no SSH.
 */
node_exporter?: string, limits?: RatedLimits, price?: Price,
/**
 * A private key file. Without one: the agent, the configured or usual keys, then a password.
 */
key?: string,
/**
 * Default: ~/.ssh/known_hosts.
 */
known_hosts?: string,
/**
 * Default: ~/.ssh/config.
 */
ssh_config?: string,
/**
 * A `dbdyno-agent` for it, on this computer. Default: the one beside DB Dyno.
 */
agent?: string, };

export type MappedStudy = {
/**
 * Absent if every contender is left out.
 */
profile: Profile | null,
/**
 * By the contender's name in the study.
 */
mappings: { [key in string]: Mapping }, };

export type Mapping = {
/**
 * Absent if it is left out.
 */
target: string | null,
/**
 * How the target differs from what the study asks for.
 */
warning: string | null, };

/**
 * A stretch of time to point out on every panel.
 */
export type Mark = { id: string, kind: MarkKind, from_seconds: number, to_seconds: number, label: string, detail: string, };

export type MarkKind = "outage" | "out_of_memory" | "checkpoint" | "vacuum";

export type Measure = "tps" | "qps" | "latency_mean" | "latency_p50" | "latency_p90" | "latency_p95" | "latency_p99" | "latency_max" | "tpmc" | "efficiency" | "query_times" | "query_total" | "query_geomean" | "qph_per_core" | "queries_per_hour" | "frontier";

/**
 * A figure that is ready to be asked for.
 */
export type NamedFigure = {
/**
 * Only a saved one has an id.
 */
id: string | null, name: string, spec: FigureSpec, };

export type Need = { "type": "secret" } & SecretRequest | { "type": "host_key" } & HostKey | { "type": "approval" } & Approval;

export type NodeProposal = { name: string,
/**
 * As the inventory has it, or would in the long form.
 */
node: TargetNode, proposal: Proposal | null,
/**
 * Why there is none.
 */
problem: Problem | null, };

export type NodeRecord = {
/**
 * The target's name, and the role if there are several nodes: "pg standby 2".
 */
name: string, role: string, machine: string | null,
/**
 * The machine's disks that hold its data, and its log, where that could be found.
 */
data_disks: Array<string>, wal_disks: Array<string>, };

export type Normalisation = "percent_of_own" | "percent_of_line" | "per_core" | "per_cost";

export type OptionDomain = { "type": "flag" } | { "type": "integer", min: number, max: number, } | { "type": "decimal", min: number, max: number, } | { "type": "choice", choices: Array<string>, } | { "type": "text" };

export type OptionInfo = { name: string, label: string, help: string, domain: OptionDomain, default: Scalar,
/**
 * A form folds these away at first.
 */
advanced: boolean,
/**
 * The option has an effect only while another one has this value.
 */
only_when: [string, Scalar] | null, };

export type Origin = { format: ImportFormat,
/**
 * Of the tool.
 */
version: string | null,
/**
 * Without its folder.
 */
file: string,
/**
 * Where the run begins, from 1.
 */
line: number | null,
/**
 * Whose result it is.
 */
credit: string | null, engine: string | null,
/**
 * Of all the database's machines.
 */
cores: number | null, hardware: string | null,
/**
 * The facts that the user supplied, and the file does not state: "clients", "cores".
 */
filled: Array<string>,
/**
 * How the file was read, where that is not plain.
 */
notes: Array<string>,
/**
 * Reasons to doubt the figures. They become the run's warnings.
 */
doubts: Array<string>, stated: Stated, };

export type OwnSql = { setup: SqlText | null, transactions: Array<OwnTransaction>, cleanup: SqlText | null, variables: { [key in string]: Scalar }, };

/**
 * A script that a client runs from top to bottom. One pass counts as one transaction.
 */
export type OwnTransaction = { name: string,
/**
 * How often it is picked, in proportion to the others. Default: 1.
 */
weight?: number,
/**
 * Drawn anew for each transaction. The SQL names one as `:name`.
 */
parameters?: { [key in string]: Parameter }, sql: SqlText, };

/**
 * The figures of a run under a rate.
 */
export type PacingFigures = { offered_per_second: number, achieved_per_second: number,
/**
 * Transactions that were due and not begun when the run ended.
 */
backlog: number, is_sustained: boolean,
/**
 * From when a client began each transaction. The run's latency is from when it was due.
 */
service_ms: Latency, };

export type Panel = { id: string, topic: PanelTopic,
/**
 * Only for a machine's panels.
 */
machine: string | null,
/**
 * Only for the panels of a node's engine. Those with neither are the load's.
 */
node: string | null, title: string,
/**
 * "TPS", "ms", "MB/s" and so on.
 */
unit: string, stacked: boolean,
/**
 * A fixed top for the axis.
 */
max: number | null, lines: Array<PanelLine>,
/**
 * Drawn as horizontal lines.
 */
limits: Array<PanelLimit>,
/**
 * Why the newest tick had nothing for this panel.
 */
missing: string | null, };

export type PanelLimit = {
/**
 * "rated 140 MB/s", "8 cores".
 */
label: string, value: number, };

export type PanelLine = {
/**
 * Also its id within the panel.
 */
label: string,
/**
 * `[seconds, value]`, rising in time. A null value is a gap.
 */
points: Array<[number, number | null]>, };

/**
 * In the order of display.
 */
export type PanelTopic = "throughput" | "latency" | "service_time" | "backlog" | "analytics" | "throughput_by_type" | "latency_by_type" | "errors" | "generator" | "waits" | "wal" | "replica_lag" | "wal_operations" | "wal_latency" | "checkpoint_age" | "cache" | "dirty_pages" | "cleanup" | "contention" | "engine_events" | "engine_backlog" | "threads" | "round_trip" | "counter" | "cpu" | "disk_throughput" | "network" | "disk_operations" | "disk_wait" | "disk_queue" | "cores" | "server_cpu" | "throttling" | "memory" | "server_memory" | "swap" | "pressure" | "free_space" | "retransmits";

/**
 * A random value. Its type says which of the other keys apply.
 */
export type Parameter = { type: ParameterKind,
/**
 * The least number, date or length of a text.
 */
min?: Scalar,
/**
 * The greatest, included. A whole number may be an expression, such as "100000 * :scale".
 */
max?: Scalar,
/**
 * Of an integer. Default: uniform.
 */
distribution?: Spread,
/**
 * The parameter of pgbench's function for that distribution.
 */
skew?: number,
/**
 * A decimal's digits after the point. Default: 2.
 */
digits?: number,
/**
 * What a choice picks from.
 */
values?: Array<Scalar>, };

export type ParameterKind = "integer" | "decimal" | "text" | "choice" | "date" | "uuid" | "sequence";

/**
 * A pasted URL, taken apart for the form that it was pasted into.
 */
export type ParsedUrl = { address: Address, password: string | null, };

/**
 * How "peak" is searched for. Each key of a contender beats the workload's, and that the profile's.
 */
export type PeakOptions = {
/**
 * The fewest and the most clients to try. Default: [1, 1024].
 */
clients?: [number, number],
/**
 * The lowest and the highest rate to try. Default: [1, 10000000].
 */
rate?: [number, number],
/**
 * The fewest and the most warehouses to try. The most are loaded, once.
 */
warehouses?: [number, number],
/**
 * The measured window of a probe. Default: a sixth of the duration, within bounds.
 */
probe?: Seconds,
/**
 * Default: a third of the probe, and no more than the warm-up.
 */
probe_warmup?: Seconds,
/**
 * The highest latency that counts, at the `percentile`. Default: none.
 */
latency_ms?: number,
/**
 * 50, 90, 95 or 99. Default: 95.
 */
percentile?: number,
/**
 * The least efficiency that a number of warehouses must hold, in percent. Default: 90.
 */
efficiency?: number, };

export type Phase = "preparing" | "restarting" | "catching_up" | "restoring" | "loading" | "indexing" | "verifying" | "connecting" | "reconnecting" | "warming_up" | "measuring" | "querying" | "checking";

export type Plan = {
/**
 * In the order in which they run.
 */
cells: Array<Cell>,
/**
 * Warm-up and measuring, with an estimate for probes and each automatic warm-up at its cap.
 * Loading, and runs that end by their work, come on top.
 */
run_seconds: number, targets: Array<TargetNeed>, listings: Array<SqlListing>,
/**
 * Known only once the checks have seen the servers.
 */
changes: Array<PlannedChange>,
/**
 * Known only then too, like the next.
 */
ddl: Array<PlannedDdl>, skips: Array<Skip>, };

/**
 * Something that a session will do to a server or a machine, and undo.
 */
export type PlannedChange = { contender: string,
/**
 * The node or the machine.
 */
on: string, name: string, from: string | null, to: string, scope: KnobScope,
/**
 * "ALTER SYSTEM", "SET GLOBAL", "sysctl" and so on.
 */
how: string, };

/**
 * What a plan would send for one of a contender's workloads.
 */
export type PlannedDdl = { contender: string,
/**
 * With its swept options.
 */
workload: string,
/**
 * The name of the profile's entry, or else its kind.
 */
entry: string, engine: string,
/**
 * Of numbered copies, only the first.
 */
tables: Array<PlannedTable>, };

export type PlannedTable = {
/**
 * Without its number.
 */
name: string, statements: Array<string>,
/**
 * The same as a profile would write it.
 */
template: TableDdl,
/**
 * It comes from the profile.
 */
is_own: boolean, };

/**
 * Knobs that go together, with the reason for each.
 */
export type Preset = { name: string, summary: string, knobs: Array<PresetKnob>, };

export type PresetKnob = { name: string, value: Scalar, why: string, };

export type Price = { per_year: number,
/**
 * Any name, such as "USD". Prices are never converted.
 */
currency: string, };

export type ProbeReport = { run: string, value: number,
/**
 * Why a probe that ended does not count: "p95 latency was 12 ms, over the limit of 10 ms".
 */
miss: string | null, };

export type Problem = { code: ProblemCode,
/**
 * A whole sentence that names the cause. Further lines are quoted from a log.
 */
message: string, advice: string | null,
/**
 * A JSON pointer to the part of a profile or an inventory that is at fault.
 */
field: string | null,
/**
 * What the user can supply so that trying again may succeed.
 */
need: Need | null, };

export type ProblemCode = "invalid_input" | "not_found" | "unreachable" | "authentication" | "permission" | "tls" | "unknown_host_key" | "changed_host_key" | "limit" | "disk_full" | "foreign_table" | "busy" | "unsupported" | "database" | "command" | "storage" | "damaged" | "internal";

/**
 * Contenders x workloads x clients x repeats.
 */
export type Profile = { $schema?: string, version: number, name: string, description?: string, contenders: Array<Contender>, workloads: Array<WorkloadEntry>,
/**
 * The client counts to sweep, each from 1 to 10,000, or "peak". `htap` also takes 0.
 */
clients?: Setting,
/**
 * Transactions a second, over all clients: a number, "peak" or a sweep. Default: as fast as they can.
 */
rate?: Setting,
/**
 * How the transactions of a rate are spaced. Default: poisson.
 */
arrivals?: Arrivals,
/**
 * The machines on which the clients run. Default: `local`.
 */
load_machines?: Array<string>,
/**
 * Stored and drawn, but never counted. "auto" lasts until throughput is steady. Default: 10s.
 */
warmup?: Warmup,
/**
 * The cap of an automatic warm-up. Default: 5m.
 */
max_warmup?: Seconds,
/**
 * The measured window. Default: 60s.
 */
duration?: Seconds,
/**
 * Default: 1.
 */
repeats?: number, peak?: PeakOptions,
/**
 * Fixes the rows of the datasets. Default: 1.
 */
seed?: number,
/**
 * How often a transaction is tried again after a conflict. Default: 10.
 */
max_retries?: number,
/**
 * Default: warm.
 */
cache?: Cache,
/**
 * Stops the other contenders' servers on a run's machines for that run. Default: false.
 */
stop_idle?: boolean,
/**
 * The session's figures, in place of those that it would propose.
 */
figures?: Array<FigureSpec>, };

/**
 * Commands that would stop and start a node's server, from the way it is seen to run.
 */
export type Proposal = {
/**
 * "systemd unit postgresql@15-main.service".
 */
found: string, stop: string, start: string, };

export type QueryFigures = {
/**
 * Every query of the workload, run or not.
 */
each: Array<QueryTime>,
/**
 * The sum of the queries' `seconds`. Only a run of fixed work has one.
 */
total_seconds: number | null,
/**
 * Every query has run, and none timed out or failed.
 */
complete: boolean,
/**
 * Only if it is complete.
 */
geomean_seconds: number | null,
/**
 * 3600 x scale x streams / (total x cores). Only if it is complete.
 */
qph_per_core: number | null,
/**
 * The cores in that.
 */
cores: number | null,
/**
 * Queries that completed.
 */
per_hour: number, };

export type QueryPlan = { query: string, plan: string, };

export type QueryTime = { name: string,
/**
 * The time that counts: the best of a lone stream, and otherwise the mean. Absent after a timeout.
 */
seconds: number | null, best_seconds: number | null, mean_seconds: number | null,
/**
 * Those that completed.
 */
executions: number, timeouts: number,
/**
 * Other failures.
 */
errors: number,
/**
 * The first.
 */
answer: Answer | null, };

export type Queue = {
/**
 * In their order.
 */
entries: Array<QueueEntry>,
/**
 * Nothing starts until it is continued: after Stop, and when the window has just opened.
 */
is_paused: boolean,
/**
 * The entry whose checks are under way.
 */
starting: number | null, };

export type QueueEntry = { id: number, profile: Profile,
/**
 * The machine that it is to be handed to.
 */
machine: string | null,
/**
 * Why it could not start. It is passed over until it is tried again.
 */
refusal: Problem | null, };

/**
 * What a machine was sold with. The disk's are for each disk, reads and writes together.
 */
export type RatedLimits = { iops?: number, disk_mb_per_second?: number,
/**
 * In each direction.
 */
link_mbit_per_second?: number, };

/**
 * Published results that ship with DB Dyno.
 */
export type ReferenceInfo = { id: string, name: string, credit: string, about: string, };

export type Reply = { "command": "about", "value": About } | { "command": "workloads", "value": Array<WorkloadInfo> } | { "command": "engines", "value": Array<EngineListing> } | { "command": "inventory", "value": InventoryView } | { "command": "save_machine", "value": null } | { "command": "remove_machine", "value": null } | { "command": "test_machine", "value": Hardware } | { "command": "parse_url", "value": ParsedUrl } | { "command": "save_target", "value": SecretHome | null } | { "command": "remove_target", "value": null } | { "command": "test_target", "value": TargetFacts } | { "command": "check_target", "value": Conformance } | { "command": "check_so_far", "value": Conformance | null } | { "command": "stop_check", "value": null } | { "command": "clean_target", "value": Array<string> } | { "command": "save_nodes", "value": null } | { "command": "save_counters", "value": null } | { "command": "propose_commands", "value": Array<NodeProposal> } | { "command": "installations", "value": Array<Installation> } | { "command": "create_instance", "value": TargetFacts } | { "command": "destroy_instance", "value": null } | { "command": "search_knobs", "value": Array<KnobInfo> } | { "command": "search_machine_knobs", "value": Array<KnobInfo> } | { "command": "tuning_choices", "value": TuningChoices } | { "command": "approve", "value": null } | { "command": "list_sql", "value": string } | { "command": "try_sql", "value": Trial } | { "command": "provide_secret", "value": SecretHome } | { "command": "trust_host_key", "value": null } | { "command": "quick_start", "value": Profile } | { "command": "postgres_quick_start", "value": Profile } | { "command": "studies", "value": Array<Study> } | { "command": "map_study", "value": MappedStudy } | { "command": "plan", "value": Plan } | { "command": "check", "value": CheckedPlan } | { "command": "start", "value": string } | { "command": "check_on", "value": CheckedPlan } | { "command": "hand_over", "value": string } | { "command": "queue", "value": Queue } | { "command": "enqueue", "value": null } | { "command": "dequeue", "value": null } | { "command": "order_queue", "value": null } | { "command": "retry_queued", "value": null } | { "command": "pause_queue", "value": null } | { "command": "collect", "value": null } | { "command": "resume", "value": null } | { "command": "leftovers", "value": Array<Leftover> } | { "command": "restore", "value": Restoration } | { "command": "forget", "value": null } | { "command": "control", "value": null } | { "command": "sessions", "value": Array<SessionListing> } | { "command": "session", "value": SessionReport } | { "command": "panel_points", "value": Array<PanelLine> } | { "command": "tool_outputs", "value": Array<ToolOutput> } | { "command": "preview_import", "value": ImportPreview } | { "command": "import", "value": string } | { "command": "fill_in", "value": null } | { "command": "references", "value": Array<ReferenceInfo> } | { "command": "open_reference", "value": string } | { "command": "annotate", "value": null } | { "command": "compare", "value": Comparison } | { "command": "masked_figure", "value": FigureData } | { "command": "delete_session", "value": boolean } | { "command": "undelete_session", "value": null } | { "command": "deleted_sessions", "value": Array<SessionListing> } | { "command": "purge_sessions", "value": null } | { "command": "figure", "value": FigureData } | { "command": "session_figures", "value": Array<NamedFigure> } | { "command": "saved_figures", "value": Array<NamedFigure> } | { "command": "save_figure", "value": string } | { "command": "delete_figure", "value": null };

export type Request = { "command": "about", } | { "command": "workloads", } | { "command": "engines", } | { "command": "inventory", } | { "command": "save_machine", name: string, replaces: string | null, machine: Machine, } | { "command": "remove_machine", name: string, } | { "command": "test_machine", name: string, machine: Machine | null, } | { "command": "parse_url", url: string, } | { "command": "save_target", name: string, replaces: string | null, target: TargetForm, } | { "command": "remove_target", name: string, } | { "command": "test_target", name: string, target: TargetForm | null, } | { "command": "check_target", name: string, options: ConformanceOptions, } | { "command": "check_so_far", name: string, } | { "command": "stop_check", name: string, } | { "command": "clean_target", name: string, } | { "command": "save_nodes", name: string, nodes: Array<TargetNode>, before_run: string | null, after_run: string | null, } | { "command": "save_counters", name: string, counters: { [key in string]: Counter }, } | { "command": "propose_commands", name: string, } | { "command": "installations", machine: string, } | { "command": "create_instance", name: string, instance: Instance | null, } | { "command": "destroy_instance", name: string, } | { "command": "search_knobs", target: string, query: string, } | { "command": "search_machine_knobs", target: string, query: string, } | { "command": "tuning_choices", target: string, } | { "command": "approve", approval: Approval, } | { "command": "list_sql", workload: WorkloadEntry, } | { "command": "try_sql", workload: WorkloadEntry, target: string, } | { "command": "provide_secret", id: string, secret: Secret, } | { "command": "trust_host_key", host: string, fingerprint: string, } | { "command": "quick_start", } | { "command": "postgres_quick_start", } | { "command": "studies", } | { "command": "map_study", order: StudyOrder, } | { "command": "plan", profile: Profile, } | { "command": "check", profile: Profile, } | { "command": "start", profile: Profile, } | { "command": "check_on", profile: Profile, machine: string, } | { "command": "hand_over", profile: Profile, machine: string, } | { "command": "queue", } | { "command": "enqueue", profile: Profile, machine: string | null, } | { "command": "dequeue", entry: number, } | { "command": "order_queue", entries: Array<number>, } | { "command": "retry_queued", entry: number, } | { "command": "pause_queue", is_paused: boolean, } | { "command": "collect", session: string, } | { "command": "resume", session: string, failed: boolean, } | { "command": "leftovers", } | { "command": "restore", } | { "command": "forget", leftover: number, } | { "command": "control", session: string, control: Control, } | { "command": "sessions", } | { "command": "session", session: string, } | { "command": "panel_points", run: string, panel: string, from: number, to: number, steps: number | null, } | { "command": "tool_outputs", run: string, } | { "command": "preview_import", order: ImportOrder, } | { "command": "import", order: ImportOrder, } | { "command": "fill_in", session: string, contender: string | null, facts: Facts, } | { "command": "references", } | { "command": "open_reference", reference: string, } | { "command": "annotate", session: string, name: string, tags: Array<string>, notes: string, } | { "command": "compare", baseline: ComparedSide, candidate: ComparedSide, measure: Measure | null, } | { "command": "masked_figure", figure: FigureSpec, } | { "command": "delete_session", session: string, } | { "command": "undelete_session", session: string, } | { "command": "deleted_sessions", } | { "command": "purge_sessions", sessions: Array<string>, } | { "command": "figure", figure: FigureSpec, } | { "command": "session_figures", session: string, } | { "command": "saved_figures", } | { "command": "save_figure", id: string | null, name: string, figure: FigureSpec, } | { "command": "delete_figure", id: string, };

export type Restoration = { restored: Array<Leftover>, left: Array<Leftover>, };

export type Restriction = {
/**
 * Kinds of workload.
 */
kinds: Array<string>,
/**
 * A sentence that says why it runs no other.
 */
because: string, };

/**
 * A workload's test of its own results.
 */
export type ResultCheck = { name: string, passed: boolean, detail: string, };

/**
 * The stream by which a run's panels fill, live or stored. Its first update stands alone.
 */
export type RunEvent = { "type": "timeline", update: TimelineUpdate, } | { "type": "digesting", seconds: number, } | { "type": "ended" } | { "type": "problem", problem: Problem, };

export type RunPreview = { report: RunReport,
/**
 * Those that the file itself states.
 */
stated: Facts, intervals: number, };

/**
 * A run with its figures: the public shape of `--json`.
 */
export type RunReport = { id: string,
/**
 * From 1. Running a cell again makes a new attempt.
 */
attempt: number, source: RunSource, status: RunStatus,
/**
 * Why it failed, was skipped or was interrupted.
 */
reason: string | null,
/**
 * When the warm-up began, in RFC 3339.
 */
started_at: string | null, dataset: DatasetUse | null,
/**
 * Absent until the run has been set up.
 */
tuning: Tuning | null,
/**
 * The kind of failure, where it is one that figures name.
 */
failure: Failure | null,
/**
 * By total time, where the server keeps such figures.
 */
top_statements: Array<TopStatement>,
/**
 * Those after loading, if this run loaded, and those after the run.
 */
checks: Array<ResultCheck>, plans: Array<QueryPlan>,
/**
 * For each load machine on which sysbench or pgbench ran.
 */
tools: Array<ToolUse>,
/**
 * What each load machine did. Empty where all clients ran in DB Dyno's own process.
 */
load_shares: Array<LoadShare>,
/**
 * Only of an imported run.
 */
origin: Origin | null,
/**
 * With its swept knobs, if any: "PostgreSQL (work_mem=8MB)".
 */
contender: string, target: string,
/**
 * The entry's name, or else its kind.
 */
workload: string, kind: string,
/**
 * The swept options that tell this cell from its entry's others: "rows=1000". May be empty.
 */
variant: string,
/**
 * While a search has yet to find it, JSON has null, and Rust the most that may be tried.
 */
clients: number | null,
/**
 * Where the clients run. Never empty.
 */
load_machines: Array<string>,
/**
 * From 1.
 */
repeat: number,
/**
 * Both are 0 in a cell with `work`.
 */
warmup_seconds: number, duration_seconds: number, auto_warmup: AutoWarmup | null, search: Search | null,
/**
 * Each client's transactions, where the run ends by them and not by the clock.
 */
work: number | null, scoring: Scoring, sql: OwnSql | null,
/**
 * The profile's own, for any engine.
 */
ddl?: { [key in string]: { [key in string]: TableDdl } },
/**
 * Every resolved option: the workload's, `clients`, `warmup`, `duration`, `seed`,
 * `max_retries`, `cache`; `isolation`, `rate`, `arrivals` and `driver` if they are set; and each
 * `knobs.NAME`,
 * `machine_knobs.NAME` and `table_options.NAME`.
 */
params: { [key in string]: Scalar },
/**
 * The settings by which it gives up durability, as "fsync=off". A plan foresees them; a run
 * reads them from the server.
 */
unsafe: Array<string>,
/**
 * The measured seconds that ticks cover: fewer than planned if the run was cut short.
 */
seconds: number | null, tpmc: number | null,
/**
 * tpmC as a share of what the terminals' pauses allow.
 */
efficiency_percent: number | null, p90_limits: Array<LatencyLimit>, queries: QueryFigures | null,
/**
 * Only under a rate.
 */
pacing: PacingFigures | null, operations: { [key in string]: Totals },
/**
 * Absent until a second has been measured.
 */
verdict: Verdict | null, findings: Array<Finding>, wal: WalTable | null,
/**
 * Means that may explain TPS across runs, by name: "WAL bytes".
 */
measures: { [key in string]: number },
/**
 * Why a tool's run lacks a figure, by the figure's path: "latency_ms.p99".
 */
unreported: { [key in string]: string }, warnings: Array<Warning>, transactions: number | null, tps: number | null,
/**
 * With BEGIN and COMMIT, as sysbench counts.
 */
qps: number | null,
/**
 * Transactions that finally failed.
 */
errors: number | null, retries: number | null,
/**
 * Those of the transactions that rolled back on purpose.
 */
rollbacks: number | null,
/**
 * An operation's share of the run's transactions.
 */
share_percent: number | null, errors_by_code: { [key in string]: number }, retries_by_code: { [key in string]: number }, latency_ms: Latency, };

export type RunSource = "native" | "tool" | "import";

export type RunStatus = "pending" | "running" | "ok" | "failed" | "interrupted" | "skipped";

export type Scalar = boolean | number | number | string;

export type Scale = "laptop" | "published";

/**
 * It travels with each cell, so that nothing after the plan needs to know the workload.
 */
export type Scoring = {
/**
 * To be printed wherever a result is.
 */
notice: string | null,
/**
 * The operation whose rate per minute is tpmC.
 */
tpmc_operation: string | null,
/**
 * The tpmC of a database that answers at once. Only terminals that think have one.
 */
tpmc_ceiling: number | null, p90_limits_ms: { [key in string]: number },
/**
 * The operations that are analytical queries, in order. They count in neither TPS nor latency.
 */
queries: Array<string>,
/**
 * The scale factor in QPH. Absent where QPH would mislead.
 */
scale: number | null,
/**
 * These come on top of the cell's `clients`.
 */
analytical_clients: number, analytics_on_standby: boolean, };

/**
 * The search that a cell belongs to, as one of its probes or as a run at what it finds.
 */
export type Search = { over: Searched, from: number, to: number,
/**
 * `to` is what the server has room for, and less than was asked.
 */
is_capped: boolean, probe_warmup_seconds: number, probe_seconds: number,
/**
 * How many probes such a search usually takes.
 */
expected_probes: number, latency_limit_ms: number | null, percentile: number,
/**
 * Only in a search for warehouses.
 */
efficiency_percent: number | null,
/**
 * A probe's number, from 1. Absent in a run at full length.
 */
probe: number | null,
/**
 * What a probe tries, or what the search found. Absent until it has found something.
 */
value: number | null,
/**
 * What the probes measured at the value found. It is compared with, and is no result.
 */
probed_tps: number | null, };

/**
 * One search of a session. Its figures are those of its runs at full length.
 */
export type SearchReport = { contender: string,
/**
 * With its variant.
 */
workload: string, over: Searched, status: SearchStatus, value: number | null,
/**
 * The geometric means of the confirmations that finished.
 */
tps: number | null, tpmc: number | null,
/**
 * The value is an end of the range, so the true peak may lie beyond it.
 */
at_edge: boolean,
/**
 * The outcome in a sentence or two, with any reason to doubt it.
 */
summary: string,
/**
 * In the order in which they ran.
 */
probes: Array<ProbeReport>,
/**
 * The ids of its runs at full length.
 */
confirmations: Array<string>, };

export type SearchStatus = "searching" | "confirming" | "confirmed" | "not_confirmed" | "not_found" | "skipped";

export type Searched = "clients" | "rate" | "warehouses";

/**
 * Written as "90s", "10m" or "1h 30m"; a bare number is seconds.
 */
export type Seconds = string;

export type Secret = string;

export type SecretHome = "keyring" | "memory";

/**
 * Names a secret without revealing it.
 */
export type SecretRequest = {
/**
 * The keyring account. It holds the address, so that pointing a name at another server
 * never sends it the old server's password.
 */
id: string,
/**
 * For a prompt: "Password of bench at db1:5432".
 */
label: string,
/**
 * The environment variable that can supply it.
 */
variable: string, };

/**
 * The stream by which a session is followed, in this process or another.
 */
export type SessionEvent = { "type": "report", report: SessionReport, } | { "type": "activity", activity: Activity, } | { "type": "problem", problem: Problem, };

/**
 * A row of the session list.
 */
export type SessionListing = { contenders: Array<string>,
/**
 * Those of them that gave up durability.
 */
unsafe_contenders: Array<string>, workloads: Array<string>, runs: number, runs_ok: number, runs_failed: number, session: string, name: string, status: SessionStatus,
/**
 * Why it ended early, or what it left changed.
 */
reason: string | null,
/**
 * RFC 3339.
 */
started_at: string, ended_at: string | null, tags: Array<string>, notes: string,
/**
 * Absent unless another machine runs it, or ran it.
 */
handover: Handover | null, };

/**
 * A session with its runs: the public shape of `--json`.
 */
export type SessionReport = {
/**
 * The latest attempt of each.
 */
runs: Array<RunReport>,
/**
 * The failed and interrupted attempts that were run again.
 */
earlier_attempts: Array<RunReport>, searches: Array<SearchReport>,
/**
 * The short runs of searches. They are no results.
 */
probes: Array<RunReport>,
/**
 * What shows only across runs.
 */
findings: Array<Finding>,
/**
 * Each distinct set of settings, under the key by which runs refer to it.
 */
settings: { [key in string]: { [key in string]: string } }, session: string, name: string, status: SessionStatus,
/**
 * Why it ended early, or what it left changed.
 */
reason: string | null,
/**
 * RFC 3339.
 */
started_at: string, ended_at: string | null, tags: Array<string>, notes: string,
/**
 * Absent unless another machine runs it, or ran it.
 */
handover: Handover | null, dbdyno_version: string, profile: Profile, targets: { [key in string]: TargetRecord },
/**
 * Those of the targets, the load machines, and always `local`.
 */
machines: { [key in string]: Hardware },
/**
 * Absent unless the session was imported from one.
 */
bundle: BundleOrigin | null, };

export type SessionStatus = "running" | "ok" | "failed" | "interrupted";

/**
 * One value, or a list of values to sweep.
 */
export type Setting = Scalar | Array<Scalar>;

/**
 * A contender's runs of a workload that its engine cannot do.
 */
export type Skip = { contender: string,
/**
 * With its swept options.
 */
workload: string, reason: string, };

export type Spread = "uniform" | "gaussian" | "exponential" | "zipfian";

/**
 * A workload's own SQL as the plan shows it. This very text is what gets approved.
 */
export type SqlListing = { workload: string, text: string, };

/**
 * SQL and pgbench's meta-commands, as one string or as a list of lines.
 */
export type SqlText = string | Array<string>;

/**
 * A streaming standby of PostgreSQL. What is left out follows from the primary.
 */
export type Standby = { synchronous?: boolean, machine?: string, folder?: string, port?: number, host?: string, binaries?: string, wal_folder?: string, };

/**
 * Whatever follows from these, such as QPH, is left to the analysis.
 */
export type Stated = { seconds: number | null, totals: Totals, tpmc: number | null, efficiency_percent: number | null, operations: { [key in string]: Totals },
/**
 * sysbench's buckets in milliseconds, with their counts.
 */
histogram: Array<[number, number]>,
/**
 * Each query's seconds. A query without any gave no answer.
 */
queries: Array<[string, number | null]>,
/**
 * Of TPC-H's queries, where only their sum is stated.
 */
query_total_seconds: number | null, wal: StatedWal | null,
/**
 * Figures that have no field of their own, under the file's names.
 */
others: { [key in string]: number }, };

/**
 * Totals over the run.
 */
export type StatedWal = { writes: number, time_ms: number, bytes: number, };

export type Study = { letter: string, title: string, question: string, credit: string, laptop: StudySize, published: StudySize, };

export type StudyOrder = {
/**
 * Its letter.
 */
study: string, scale: Scale,
/**
 * By contender: its target, or null to leave it out. One that is not listed gets the target
 * that fits it best, and is left out if none does.
 */
targets: { [key in string]: string | null },
/**
 * By target: the engine that a test of it found.
 */
engines: { [key in string]: string }, without_limits: boolean, };

/**
 * A study at one scale, with all its contenders.
 */
export type StudySize = { description: string | null, runs: number,
/**
 * As a plan's: loading, and runs that end by their work, come on top.
 */
run_seconds: number,
/**
 * It limits a server's CPU or disk, which takes root.
 */
has_limits: boolean, targets: Array<StudyTarget>, };

/**
 * A deployment that a study asks for.
 */
export type StudyTarget = { name: string,
/**
 * An engine's id.
 */
engine: string,
/**
 * A sentence, or nothing.
 */
needs: string, standbys: Array<Standby>,
/**
 * The names of those that run on it.
 */
contenders: Array<string>, };

export type Summary = {
/**
 * The measured seconds that ticks cover: fewer than planned if the run was cut short.
 */
seconds: number | null, tpmc: number | null,
/**
 * tpmC as a share of what the terminals' pauses allow.
 */
efficiency_percent: number | null, p90_limits: Array<LatencyLimit>, queries: QueryFigures | null,
/**
 * Only under a rate.
 */
pacing: PacingFigures | null, operations: { [key in string]: Totals },
/**
 * Absent until a second has been measured.
 */
verdict: Verdict | null, findings: Array<Finding>, wal: WalTable | null,
/**
 * Means that may explain TPS across runs, by name: "WAL bytes".
 */
measures: { [key in string]: number },
/**
 * Why a tool's run lacks a figure, by the figure's path: "latency_ms.p99".
 */
unreported: { [key in string]: string }, warnings: Array<Warning>, transactions: number | null, tps: number | null,
/**
 * With BEGIN and COMMIT, as sysbench counts.
 */
qps: number | null,
/**
 * Transactions that finally failed.
 */
errors: number | null, retries: number | null,
/**
 * Those of the transactions that rolled back on purpose.
 */
rollbacks: number | null,
/**
 * An operation's share of the run's transactions.
 */
share_percent: number | null, errors_by_code: { [key in string]: number }, retries_by_code: { [key in string]: number }, latency_ms: Latency, };

/**
 * `{n}` stands for the number of a table, such as sbtest3's.
 */
export type TableDdl = {
/**
 * Statements, the first of which creates the table and comments it as DB Dyno's.
 */
before_rows: Array<string>,
/**
 * Statements that follow the rows, such as those that build indexes.
 */
after_rows: Array<string>,
/**
 * The one size that it suits, where it holds split points or the next id. Any other is refused.
 */
for_rows?: number, };

/**
 * How to read a table. What is absent is told from its headings and cells.
 */
export type TableLayout = {
/**
 * Which of a Markdown page's tables, from 1.
 */
table?: number | null,
/**
 * By heading, or by `#` and the column's number from 1.
 */
columns: { [key in string]: ColumnRole },
/**
 * The figure in the `value` columns.
 */
measure?: ColumnRole | null,
/**
 * What the headings of the `value` columns are.
 */
headings?: ColumnRole | null, decimal_mark?: DecimalMark | null,
/**
 * Of times and latencies that name none.
 */
time_unit?: TimeUnit | null, };

export type TablePreview = {
/**
 * How many the file holds.
 */
tables: number, columns: Array<ColumnPreview>, rows: number,
/**
 * As they were chosen or told.
 */
measure: ColumnRole | null, headings: ColumnRole | null, };

/**
 * What a target says about itself.
 */
export type TargetFacts = {
/**
 * The id of its engine, such as `postgres` or `tidb`.
 */
engine: string, engine_name: string, version: string,
/**
 * The server's own version string, whole.
 */
banner: string,
/**
 * Whether the connection is encrypted, where the server tells.
 */
encrypted: boolean | null,
/**
 * Absent without a SQL connection.
 */
round_trip_ms: number | null, data_directory: string | null,
/**
 * How far DB Dyno's support of this engine has been verified. Empty in old sessions.
 */
verification: string,
/**
 * What a reader of its results has to know.
 */
notices: Array<string>, };

export type TargetForm = { address: Address, machines: Array<string>,
/**
 * Absent keeps the one that is already known.
 */
password: Secret | null, };

export type TargetNeed = { target: string,
/**
 * An estimate for the largest dataset, with its indexes.
 */
disk_bytes: number,
/**
 * How often a dataset is loaded, if none is there yet.
 */
loads: number,
/**
 * How often its server is stopped and started, the last undo included. Known only once the
 * checks have seen it.
 */
restarts: number | null, };

export type TargetNode = { machine?: string,
/**
 * `primary`; `standby` or `replica`; or any other word.
 */
role?: string, url?: string,
/**
 * If any node says so, clients are dealt out over those that do, in place of the target's URL.
 */
takes_load?: boolean,
/**
 * Shell commands for its machine, or for this one if it has none.
 */
stop?: string, start?: string,
/**
 * The server's log, where it cannot be found by itself.
 */
log?: string,
/**
 * For MySQL and its kin: a file that the server reads at start-up, and that DB Dyno may
 * create. Default: one in a folder that its configuration includes.
 */
option_file?: string,
/**
 * For an engine that publishes counters over HTTP: where, if not at its usual port.
 */
status_url?: string, };

export type TargetRecord = { url: string, machines: Array<string>,
/**
 * The file system under the data directory, where it could be found.
 */
volume: Volume | null, nodes: Array<NodeRecord>, counters: { [key in string]: Counter },
/**
 * The machine through whose SSH this computer reached it.
 */
via: string | null,
/**
 * The nodes over which its clients were dealt. Empty if they all went to its URL.
 */
loaded_nodes: Array<string>,
/**
 * From each load machine with nothing running, where that could be told.
 */
round_trips_ms: { [key in string]: number },
/**
 * The id of its engine, such as `postgres` or `tidb`.
 */
engine: string, engine_name: string, version: string,
/**
 * The server's own version string, whole.
 */
banner: string,
/**
 * Whether the connection is encrypted, where the server tells.
 */
encrypted: boolean | null,
/**
 * Absent without a SQL connection.
 */
round_trip_ms: number | null, data_directory: string | null,
/**
 * How far DB Dyno's support of this engine has been verified. Empty in old sessions.
 */
verification: string,
/**
 * What a reader of its results has to know.
 */
notices: Array<string>, };

export type TargetView = { url: string, address: Address,
/**
 * What it runs on; empty for a managed database.
 */
machines: Array<string>,
/**
 * The quick start's SQLite file, which is there without an inventory entry.
 */
built_in: boolean,
/**
 * As the inventory has them, without passwords; an instance's follow from it.
 */
nodes: Array<TargetNode>, instance: Instance | null, before_run: string | null, after_run: string | null, counters: { [key in string]: Counter }, };

/**
 * What a time series has beside its lines.
 */
export type TimeFrame = {
/**
 * Present where the lines are a panel's own, and take its colours.
 */
topic: PanelTopic | null, stacked: boolean, max: number | null,
/**
 * The x axis counts from the end of the warm-up. This is what to call the time before.
 */
warmup_label: string, marks: Array<Mark>,
/**
 * Whose panel it is, where several runs stand side by side. The plot's title ends with it.
 */
run: string | null, };

export type TimeUnit = "us" | "ms" | "s" | "min";

/**
 * What is new since the last update. Panels, lines and marks are matched by id, and a point
 * replaces any earlier one at the same time.
 */
export type TimelineUpdate = { panels: Array<Panel>, marks: Array<Mark>,
/**
 * Of the measured window so far.
 */
summary: Summary,
/**
 * Of the last seconds, warm-up included.
 */
recent_verdict: Verdict | null,
/**
 * 0 unless the run is long. Its earlier points are then on pages, which `panel_points` reads,
 * and an update with another number than the last replaces all before it.
 */
paging: number, };

export type TlsMode = "disable" | "prefer" | "require" | "verify-ca" | "verify-full";

export type Tone = "plain" | "marked" | "failed";

export type ToolBasis = "final_report" | "progress_lines";

export type ToolOperation = { transactions: number,
/**
 * Without the timeouts.
 */
errors: number, timeouts: number,
/**
 * The upper ends of the tool's buckets.
 */
latency_ms: Latency,
/**
 * Of each execution of a query that completed.
 */
nanoseconds: Array<number>, };

/**
 * All that a tool printed on one machine.
 */
export type ToolOutput = { machine: string, output: string, };

/**
 * What a tool reports of the measured window. What it does not report is absent.
 */
export type ToolTotals = {
/**
 * Where the counts and the seconds are from.
 */
basis: ToolBasis, seconds: number, transactions: number, queries: number | null, errors: number, retries: number, mean_ms: number | null, max_ms: number | null,
/**
 * The tool's own buckets in milliseconds, rising, with their counts.
 */
histogram: Array<[number, number]>,
/**
 * From its start to its end, the warm-up included.
 */
all_transactions: number,
/**
 * How long after the first load machine's this one's clock started.
 */
late_seconds: number,
/**
 * From a tool that reports each type of transaction, or each query, apart.
 */
operations: { [key in string]: ToolOperation },
/**
 * The tool's own figure, which it may have capped.
 */
stated_tpmc: number | null, };

/**
 * The tool on one load machine.
 */
export type ToolUse = { machine: string, version: string,
/**
 * As `sh` ran it. A password is read from a variable that is set apart from it.
 */
command: string,
/**
 * Both streams, or the beginning and the end of them.
 */
output: string,
/**
 * The lines that `output` leaves out.
 */
omitted_lines: number,
/**
 * Absent unless the tool ran to its end.
 */
measured: ToolTotals | null, };

/**
 * Over the measured window.
 */
export type TopStatement = { sql: string, calls: number, total_ms: number, };

export type Totals = { transactions: number | null, tps: number | null,
/**
 * With BEGIN and COMMIT, as sysbench counts.
 */
qps: number | null,
/**
 * Transactions that finally failed.
 */
errors: number | null, retries: number | null,
/**
 * Those of the transactions that rolled back on purpose.
 */
rollbacks: number | null,
/**
 * An operation's share of the run's transactions.
 */
share_percent: number | null, errors_by_code: { [key in string]: number }, retries_by_code: { [key in string]: number }, latency_ms: Latency, };

/**
 * What came of running a workload's SQL once.
 */
export type Trial = { workload: string, target: string,
/**
 * How it differed from a run.
 */
notes: Array<string>,
/**
 * The set-up, each transaction and the clean-up, as far as they ran.
 */
parts: Array<TrialPart>, };

export type TrialPart = { title: string, steps: Array<TrialStep>, problem: Problem | null, };

export type TrialStep = { line: number,
/**
 * As it was sent.
 */
text: string,
/**
 * The parameters of a prepared statement.
 */
values: Array<string>,
/**
 * Absent if it failed, and for a pause, which a trial skips.
 */
milliseconds: number | null, failed: boolean,
/**
 * Returned or changed. Absent for a statement that has to do with no rows.
 */
rows: number | null, columns: Array<string>, first_rows: Array<Array<string>>, };

/**
 * The state in which a run found its servers and machines.
 */
export type Tuning = { knobs: Array<AppliedKnob>,
/**
 * For each node, the key of its settings in the session's `settings`.
 */
settings: { [key in string]: string },
/**
 * Why a run that was to be cold was not. Its `cache` param is then `restarted` or `warm`.
 */
not_cold: string | null,
/**
 * The settings that differ from those of the contender's first run.
 */
drifted: Array<string>,
/**
 * The targets that were stopped for this run.
 */
stopped: Array<string>,
/**
 * As a client's connection reported it.
 */
isolation: Isolation | null,
/**
 * Whether a commit waits for a replica, where the settings tell.
 */
awaits_replicas: boolean | null, };

/**
 * What a contender on one target can be given beside the server's own knobs.
 */
export type TuningChoices = { presets: Array<Preset>, engine: EngineListing,
/**
 * Those that the engine has.
 */
table_options: Array<string>, isolation_levels: Array<Isolation>,
/**
 * The roles of its nodes, if it has several.
 */
roles: Array<string>, };

export type Verdict = { kind: VerdictKind,
/**
 * One sentence with the numbers, beginning with the kind's name.
 */
summary: string, evidence: Array<Evidence>,
/**
 * The next experiment to try.
 */
next: string,
/**
 * Other processes took more of the busy CPU than the server did.
 */
is_crowded_out: boolean, };

export type VerdictKind = "cpu" | "cpu_quota" | "disk" | "log_flush" | "memory" | "network" | "locks" | "replication" | "load_generator" | "underloaded" | "unknown";

/**
 * A mounted file system.
 */
export type Volume = { mount_point: string, device: string, file_system: string, size_bytes: number,
/**
 * What an unprivileged user may still write.
 */
free_bytes: number, };

export type WalLatency = {
/**
 * "Write latency", or "Spread of per-second means" where the engine has no buckets.
 */
title: string,
/**
 * Each bucket's label, and its share from 0 to 1.
 */
buckets: Array<[string, number]>, };

/**
 * The primary's log over the measured window. What the engine does not tell is absent.
 */
export type WalTable = { writes: number | null, writes_per_second: number | null, syncs: number | null,
/**
 * Writing and syncing.
 */
time_ms: number | null,
/**
 * For each write.
 */
mean_ms: number | null,
/**
 * `time_ms` over the window's length.
 */
concurrency: number | null, bytes: number | null, bytes_per_write: number | null,
/**
 * Why there are no times.
 */
untimed: string | null, latency: WalLatency | null, };

/**
 * Written as a length of time, or as "auto".
 */
export type Warmup = string;

/**
 * A reason to doubt a run's figures.
 */
export type Warning = { kind: WarningKind, message: string, advice: string, };

export type WarningKind = "mostly_misses" | "drained" | "outage" | "stalled" | "unfinished" | "errors" | "client_cpu" | "missing_samples" | "not_cold" | "settings_changed" | "latency_limit" | "timed_out" | "few_transactions" | "started_apart" | "overran" | "tunnel" | "not_steady" | "not_confirmed" | "edge_of_range" | "backlog" | "capped_by_tool" | "imported";

/**
 * The protocol that a target speaks. Several engines share each.
 */
export type Wire = "postgres" | "mysql" | "sqlite" | "grpc";

/**
 * A workload and its options. Its overrides beat the profile's.
 */
export type WorkloadEntry = { kind: string,
/**
 * Tells two entries of one kind apart. Default: the kind.
 */
name?: string,
/**
 * The program that makes the load. Default: native.
 */
driver?: Driver, rate?: Setting, arrivals?: Arrivals, clients?: Setting, warmup?: Warmup, duration?: Seconds, repeats?: number, peak?: PeakOptions, cache?: Cache,
/**
 * Statements in place of an engine's own, by the engine's id and the table's name.
 */
ddl?: { [key in string]: { [key in string]: TableDdl } },
/**
 * For the kind `custom`: SQL that runs before each run.
 */
setup?: SqlText,
/**
 * For the kind `custom`.
 */
transactions?: Array<OwnTransaction>,
/**
 * For the kind `custom`: SQL that runs after each run.
 */
cleanup?: SqlText,
/**
 * For the kind `custom`: values that its SQL names as `:name`.
 */
variables?: { [key in string]: Scalar }, } & ({ [key in string]: Scalar | Array<Scalar> });

export type WorkloadInfo = { kind: string, family: string, summary: string, options: Array<OptionInfo>, };

//! The names of machine series and their labels. A name ends in its unit.

pub const STATE: &str = "state";
pub const CORE: &str = "core";
pub const DEVICE: &str = "device";
pub const INTERFACE: &str = "interface";
pub const DIRECTION: &str = "direction";
pub const RESOURCE: &str = "resource";
pub const SCOPE: &str = "scope";

/// By `state`: user, nice, system, irq, softirq, steal, iowait, idle. 100 is all cores.
/// Where the system gives no breakdown the states are busy and idle.
pub const CPU_PERCENT: &str = "cpu.percent";
/// By `core`: everything but idle and iowait.
pub const CORE_BUSY_PERCENT: &str = "cpu.core_busy_percent";

/// By `state`: total, available, cached, dirty, swap_used.
pub const MEMORY_BYTES: &str = "memory.bytes";

/// By `device` and `direction` (read, write).
pub const DISK_BYTES_PER_SECOND: &str = "disk.bytes_per_second";
/// By `device` and `direction`.
pub const DISK_OPERATIONS_PER_SECOND: &str = "disk.operations_per_second";
/// By `device` and `direction`: the mean time of a request. Absent in a second without any.
pub const DISK_WAIT_MS: &str = "disk.wait_ms";
/// By `device`: the mean number of requests in flight.
pub const DISK_QUEUE_LENGTH: &str = "disk.queue_length";
/// By `device`.
pub const DISK_BUSY_PERCENT: &str = "disk.busy_percent";

/// By `interface` and `direction` (receive, send).
pub const NETWORK_BYTES_PER_SECOND: &str = "network.bytes_per_second";
/// By `interface` and `direction`.
pub const NETWORK_PACKETS_PER_SECOND: &str = "network.packets_per_second";

/// By `resource` (cpu, io, memory) and `scope` (some, full): the share of time stalled.
pub const PRESSURE_PERCENT: &str = "pressure.percent";

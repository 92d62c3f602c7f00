<script lang="ts">
  import type { Disk, Hardware } from '$lib/backend/types';
  import { ABSENT, counted, diskSize, memorySize } from '$lib/text/quantities';

  let { hardware }: { hardware: Hardware } = $props();

  const list = (parts: unknown[], separator = ' · ') =>
    parts.filter(Boolean).join(separator) || ABSENT;
  const disk = ({ name, model, size_bytes }: Disk) =>
    list([name, model, size_bytes && diskSize(size_bytes)], ' ');
  const fileSystems = $derived([...new Set(hardware.volumes.map((volume) => volume.file_system))]);
</script>

<dl class="facts">
  <dt>CPU</dt>
  <dd>{list([hardware.cores && counted(hardware.cores, 'logical core'), hardware.cpu_model])}</dd>
  <dt>Memory</dt>
  <dd>{memorySize(hardware.memory_bytes)}</dd>
  <dt>Disks</dt>
  <dd>{list(hardware.disks.map(disk))}</dd>
  <dt>File systems</dt>
  <dd>{list(fileSystems)}</dd>
  <dt>System</dt>
  <dd>{list([hardware.os, hardware.kernel, hardware.architecture])}</dd>
</dl>

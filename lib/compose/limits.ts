import { type Entry, lastOfEach } from "./entry";
import { argument, block, type Body, list } from "./hcl";

export const ulimitBlocks = (ulimits: Entry | undefined): Body =>
  (ulimits?.entries() ?? []).map(([name, limit]) =>
    block("ulimit", [
      `name = ${limit.string(name)}`,
      ["soft", "hard"].map((key) => `${key} = ${(limit.isMapping ? limit.need(key) : limit).number()}`),
    ]),
  );

/** Where `deploy.resources` says the same as an older key, it wins. */
export function limitArguments(service: Entry): Body {
  const either = (key: string, ...path: string[]): Entry | undefined =>
    [service.get(key), service.get("deploy", "resources", ...path)].findLast(Boolean);
  return [
    argument("memory", either("mem_limit", "limits", "memory")?.megabytes()),
    argument("memory_reservation", either("mem_reservation", "reservations", "memory")?.megabytes()),
    argument("memory_swap", service.get("memswap_limit")?.megabytes()),
    argument("shm_size", service.get("shm_size")?.megabytes()),
    argument("cpus", either("cpus", "limits", "cpus")?.string()),
    argument("cpu_set", service.get("cpuset")?.string()),
    ["cpu_shares", "cpu_period", "cpu_quota"].map((key) => argument(key, service.get(key)?.number())),
  ];
}

function requestBlock(request: Entry, implied: readonly string[]): string {
  const [count, ids] = [request.get("count"), request.get("device_ids")];
  const capabilities =
    request
      .get("capabilities")
      ?.items()
      .map((item) => item.string()) ?? [];
  return block("device_requests", [
    `driver = ${request.get("driver")?.string() ?? '""'}`,
    argument("count", count && count.current() !== "all" ? count.number() : ids ? undefined : "-1"),
    argument("device_ids", ids?.strings()),
    argument("capabilities", list([...new Set([...capabilities, ...implied])])),
    argument("options", request.get("options")?.stringMap()),
  ]);
}

function deviceOf(entry: Entry): (string | undefined)[] {
  if (!entry.isMapping) return entry.separable(/:/).split(":");
  return [entry.need("source").text(), entry.get("target")?.text(), entry.get("permissions")?.text()];
}

export function deviceBlocks(service: Entry): Body {
  const gpus = service.get("gpus");
  const devices = lastOfEach(service.get("devices")?.items().map(deviceOf) ?? [], ([host, target]) => target ?? host!);
  return [
    devices.map(([host, target, permissions]) =>
      /^[^/]+\/[^/]+=/.test(host!) && !target
        ? block("device_requests", ['driver = "cdi"', `device_ids = [${service.string(host)}]`])
        : block("devices", [
            `host_path = ${service.string(host)}`,
            `container_path = ${service.string(target ?? host)}`,
            permissions && `permissions = ${service.string(permissions)}`,
          ]),
    ),
    gpus?.isText ? `gpus = ${gpus.string()}` : gpus?.items().map((request) => requestBlock(request, ['"gpu"'])),
    service
      .get("deploy", "resources", "reservations", "devices")
      ?.items()
      .map((request) => requestBlock(request, [])),
    ["device_read_bps", "device_read_iops", "device_write_bps", "device_write_iops"].map((key) =>
      service
        .get("blkio_config", key)
        ?.items()
        .map((limit) => block(key, [`path = ${limit.need("path").string()}`, `rate = ${limit.need("rate").bytes()}`])),
    ),
  ];
}

import type { Complaint } from "@/lib/providers/sdk/fields";
import { invalid } from "@/lib/providers/sdk/validation";

/** As a `device_requests` block has it. */
export type DeviceRequest = Readonly<{
  driver?: string;
  count?: number;
  device_ids?: string[];
  capabilities?: string[];
  options?: Record<string, string>;
}>;

const KEYS = ["count", "device", "driver", "capabilities", "options"];
const COUNT = /^(all|-1|\d+)$/;

/** The fields of a line of CSV, or undefined if its quotes are astray. */
function fieldsOf(line: string): string[] | undefined {
  const fields = [...`${line},`.matchAll(/(?:"((?:[^"]|"")*)"|([^",]*)),/gy)];
  const isWhole = fields.reduce((length, [text]) => length + text.length, 0) === line.length + 1;
  return isWhole ? fields.map(([, quoted, plain]) => plain ?? quoted.replaceAll('""', '"')) : undefined;
}

function settingsOf(fields: readonly string[]): Map<string, string> | undefined {
  const settings = new Map<string, string>();
  let last = "";
  for (const field of fields) {
    const [key, value] = field.includes("=") ? field.split(/=(.*)/s) : ["count", field];
    // The provider's reference writes `device=0,2` without the quotes that docker run needs.
    const goesOn = !field.includes("=") && (last === "device" || (last === "capabilities" && !COUNT.test(field)));
    if (goesOn) settings.set(last, `${settings.get(last)},${field}`);
    else if (!KEYS.includes(key) || settings.has(key)) return undefined;
    else settings.set((last = key), value);
  }
  return settings;
}

/** What `docker run --gpus` asks of the engine for this text, or undefined if it takes no such text. */
export function parseGpus(text: string): DeviceRequest | undefined {
  const fields = fieldsOf(text.trim().replace(/^'(.*)'$/s, "$1"));
  const settings = fields && settingsOf(fields);
  if (!settings) return undefined;
  const [device_ids, capabilities = []] = ["device", "capabilities"].map((key) => settings.get(key)?.split(","));
  const count = settings.get("count") ?? (device_ids ? "0" : "1");
  const options = settings.has("options") ? fieldsOf(settings.get("options")!) : [];
  if (!COUNT.test(count) || !options || [...(device_ids ?? []), ...capabilities].includes("")) return undefined;
  // The engine refuses the two together, but only when the container starts.
  if (device_ids && count !== "0") return undefined;
  return {
    driver: settings.get("driver"),
    count: count === "all" ? -1 : Number(count) || undefined,
    device_ids,
    capabilities: [...new Set([...capabilities, "gpu"])],
    options: options.length > 0 ? Object.fromEntries(options.map((one) => [...one.split(/=(.*)/s, 2), ""])) : undefined,
  };
}

export const validateGpus = (text: string): Complaint | undefined =>
  text === "" || parseGpus(text)
    ? undefined
    : invalid('The value must be one that docker run --gpus takes, such as "all", "2" or "device=0,2".');

const csv = (fields: readonly string[]): string =>
  fields.map((field) => (/[",]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field)).join();

/** The `gpus` that makes these requests, if there is one. */
export function formatGpus(requests: readonly DeviceRequest[]): string | undefined {
  if (requests.length !== 1 || !requests[0].capabilities?.includes("gpu")) return undefined;
  const [{ driver, count = 0, device_ids = [], capabilities, options = {} }] = requests;
  const named = Object.entries({
    driver,
    capabilities: capabilities!.filter((name) => name !== "gpu").join(),
    options: csv(Object.entries(options).map((pair) => pair.join("="))),
  }).flatMap(([key, value]) => (value ? `${key}=${value}` : []));
  return csv([device_ids.length > 0 ? `device=${device_ids}` : count < 0 ? "all" : String(count), ...named]);
}

export const deviceRequestsOf = (
  container: Readonly<{ gpus?: string; device_requests: readonly DeviceRequest[] }>,
): readonly DeviceRequest[] => (container.gpus ? [parseGpus(container.gpus)!] : container.device_requests);

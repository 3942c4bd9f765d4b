import { parseDuration } from "@/lib/providers/sdk/duration";
import { labelsFromDocker, labelsToDocker } from "./shared";

/**
 * How a value is written in Docker's API, and read back. Saying it once keeps the two directions in step.
 * `write` sees only values that are set; `read` gets undefined for what Docker left out.
 */
export type Wire = Readonly<{ write(value: never): unknown; read(json: never): unknown }>;

type Data = Readonly<Record<string, unknown>>;

const asIs: Wire = { write: (value) => value, read: (json) => json };

function put(target: Record<string, unknown>, [name, ...rest]: readonly string[], value: unknown): void {
  if (rest.length === 0) target[name] = value;
  else put((target[name] ??= {}) as Record<string, unknown>, rest, value);
}

/** An object, given each attribute's dotted path in Docker's JSON. */
export function shape(paths: Readonly<Record<string, string | readonly [string, Wire]>>): Wire {
  const entries = Object.entries(paths).map(([name, entry]) => {
    const [path, wire] = typeof entry === "string" ? [entry, asIs] : entry;
    return { name, path: path.split("."), wire };
  });
  return {
    write(value: Data) {
      const json = {};
      for (const { name, path, wire } of entries) {
        // State that the reference wrote has "" for what is unset.
        const written = value[name] === undefined || value[name] === "" ? undefined : wire.write(value[name] as never);
        if (written !== undefined) put(json, path, written);
      }
      return json;
    },
    read: (json: Data | undefined) =>
      Object.fromEntries(
        entries.map(({ name, path, wire }) => {
          const found = path.reduce<unknown>((inner, step) => (inner as Data | undefined)?.[step], json);
          return [name, wire.read((found ?? undefined) as never)];
        }),
      ),
  };
}

export const each = ({ write, read }: Wire): Wire => ({
  write: (values: never[]) => values.map(write),
  read: (items: never[] = []) => items.map(read),
});

/** A block that appears at most once, which Docker has as an object. */
export const once = ({ write, read }: Wire): Wire => ({
  write: ([block]: never[]) => block && write(block),
  read: (json) => (json ? [read(json)] : []),
});

/** What it means when Docker leaves a value out. */
export const orElse = (missing: unknown, { write, read }: Wire = asIs): Wire => ({
  write,
  read: (json: unknown) => read((json ?? missing) as never),
});

/** A number that Docker counts in smaller units. -1, for no limit, stays as it is. */
export const scaled = (factor: number): Wire => ({
  write: (value: number) => (value < 0 ? -1 : value * factor),
  read: (json = 0 as never) => (json < 0 ? -1 : Math.round(json / factor)),
});

/** As Go prints it, which is how Terraform's state has it. */
function formatDuration(nanoseconds: number): string {
  if (nanoseconds > 0 && nanoseconds < 1e3) return `${nanoseconds}ns`;
  if (nanoseconds > 0 && nanoseconds < 1e6) return `${nanoseconds / 1e3}µs`;
  if (nanoseconds > 0 && nanoseconds < 1e9) return `${nanoseconds / 1e6}ms`;
  const [hours, minutes] = [Math.floor(nanoseconds / 3600e9), Math.floor(nanoseconds / 60e9) % 60];
  return `${hours ? `${hours}h` : ""}${hours || minutes ? `${minutes}m` : ""}${(nanoseconds % 60e9) / 1e9}s`;
}

export const nanoseconds: Wire = {
  write: parseDuration,
  read: (json?: number) => (json === undefined ? undefined : formatDuration(json)),
};

export const labels: Wire = { write: labelsToDocker, read: labelsFromDocker };

/** A list of "name=value", which Docker has as a map. */
export const assignments: Wire = {
  write: (items: string[]) => Object.fromEntries(items.map((item) => [...item.split(/=(.*)/s, 2), ""])),
  read: (json: Data = {}) => Object.entries(json).map((pair) => pair.join("=")),
};

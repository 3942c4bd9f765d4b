import { posix } from "node:path";
import type { ApplyContext } from "@/lib/engine/provider";
import { parseDuration, validateDuration } from "@/lib/providers/sdk/duration";
import { type Attributes, type Complaint, type Fields, optional, required } from "@/lib/providers/sdk/fields";
import { atLeast, failCall } from "@/lib/providers/sdk/validation";
import type { Json } from "@/lib/values/json";
import { t } from "@/lib/values/type";
import type { DockerClient } from "./connection/client";
import { claimName, failIfStrangersName } from "./ownership/claims";
import type { ExclusiveType } from "./ownership/names";

export const text = optional(t.string);
export const textList = optional(t.list(t.string));
export const textSet = optional(t.set(t.string));
export const textMap = optional(t.map(t.string));
export const flag = optional(t.bool);
export const off = { ...flag, default: false };
export const on = { ...flag, default: true };
export const amount = { ...optional(t.number), validate: atLeast(0) };

export const duration = {
  ...text,
  validate: validateDuration,
  equivalent: (prior: string, next: string): boolean => parseDuration(prior) === parseDuration(next),
};

/** A block that may appear once. */
export const single = <const Of extends Fields>(
  fields: Of,
): Readonly<{ nesting: "list"; maxItems: 1; fields: Of }> => ({
  nesting: "list",
  maxItems: 1,
  fields,
});

export const labelsBlock = {
  nesting: "set",
  fields: { label: required(t.string), value: required(t.string) },
} as const;
/** A setting that often holds a password, which an object made elsewhere gives no way to tell. */
export const mayBeSecret = <const Of extends object>(field: Of): Of & Readonly<{ concealedIfAdopted: true }> => ({
  ...field,
  concealedIfAdopted: true,
});

/** The labels of a container or a service, which proxies read passwords from. */
export const workloadLabelsBlock = {
  ...labelsBlock,
  fields: { ...labelsBlock.fields, value: mayBeSecret(labelsBlock.fields.value) },
} as const;

type Labels = Attributes<typeof labelsBlock.fields>[];

export const labelsToDocker = (labels: Labels): Record<string, string> =>
  Object.fromEntries(labels.map(({ label, value }) => [label, value]));

export const labelsFromDocker = (labels: Record<string, string> | null | undefined): Labels =>
  Object.entries(labels ?? {}).map(([label, value]) => ({ label, value }));

export const timeoutsBlock = {
  nesting: "single",
  fields: { create: duration, update: duration, delete: duration },
} as const;

/** One of a `timeouts` block's limits, or the 20 minutes that apply without it. */
export const timeoutSeconds = (limit: string | undefined): number => (limit ? parseDuration(limit) / 1e9 : 1200);

export const unsupported = (): Complaint => ({
  summary: "Unsupported argument",
  detail: "Plandock's Docker provider cannot honour this. Remove it from the configuration.",
});

/** `isUsed` tells of something that we do only once the object is on record, such as starting a container. */
type Made = Readonly<{ id: string; created: string; isUsed?: boolean }>;

/** No create takes Docker this long, so an object that turns up later is someone else's. */
const latestCreateMilliseconds = 10 * 60_000;

/** Lets a create be settled after a crash. `find` looks up the object that has a name. */
export function byName(
  type: ExclusiveType,
  find: (docker: DockerClient, name: string) => Promise<Made | undefined>,
  latest = latestCreateMilliseconds,
): Readonly<{
  /** Claims the name and notes the engine's time, if the name is free, and tells whether it is. */
  intend(docker: DockerClient, name: string, context: ApplyContext): Promise<boolean>;
  /** The id of the object with the noted name, if it was made after the note. */
  settle(docker: DockerClient, note: Json): Promise<string | undefined>;
}> {
  return {
    async intend(docker, name, context) {
      const since = (await docker.now()).toISOString();
      const holder = await find(docker, name);
      if (holder && !(await context.makeWay(holder.id))) {
        await failIfStrangersName(docker, { type, id: holder.id, name });
        return false;
      }
      await claimName(docker, type, name);
      await context.intend({ name, since });
      return true;
    },
    async settle(docker, note) {
      const { name, since } = note as { name: string; since: string };
      const found = await find(docker, name);
      if (!found || found.isUsed) return undefined;
      // A volume's time has whole seconds only.
      const delay = Date.parse(found.created) - Math.floor(Date.parse(since) / 1000) * 1000;
      return delay >= 0 && delay < latest ? found.id : undefined;
    },
  };
}

export const nothingToImport = (kind: string, id: string): never =>
  failCall("Cannot import non-existent remote object", `Docker has no ${kind} ${id}.`);

export const tidyPath = (path: string): string => posix.normalize(path).replace(/(?<=.)\/$/, "");

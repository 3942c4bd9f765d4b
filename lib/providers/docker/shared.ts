import type { ApplyContext } from "@/lib/engine/provider";
import { validateDuration, parseDuration } from "@/lib/providers/duration";
import { optional, required, type Attributes, type Complaint } from "@/lib/providers/fields";
import type { Json } from "@/lib/values/json";
import { t } from "@/lib/values/type";
import type { DockerClient } from "./client";

export const labelsBlock = {
  nesting: "set",
  fields: { label: required(t.string), value: required(t.string) },
} as const;
type Labels = Attributes<typeof labelsBlock.fields>[];

export const labelsToDocker = (labels: Labels): Record<string, string> =>
  Object.fromEntries(labels.map(({ label, value }) => [label, value]));

export const labelsFromDocker = (labels: Record<string, string> | null | undefined): Labels =>
  Object.entries(labels ?? {}).map(([label, value]) => ({ label, value }));

const timeout = { ...optional(t.string), validate: validateDuration };
export const timeoutsBlock = {
  nesting: "single",
  fields: { create: timeout, update: timeout, delete: timeout },
} as const;

/** One of a `timeouts` block's limits, or the 20 minutes that apply without it. */
export const timeoutSeconds = (limit: string | undefined): number => (limit ? parseDuration(limit) / 1e9 : 1200);

export const unsupported = (): Complaint => ({
  summary: "Unsupported argument",
  detail: "Plandock's Docker provider cannot honour this. Remove it from the configuration.",
});

/** Records, before a create, that the name is free and the engine's time: what `adopt` needs after a crash. */
export async function intendName(docker: DockerClient, name: string, context: ApplyContext): Promise<void> {
  const { SystemTime } = await docker.call("read the engine's time", (api) => api.info());
  await context.intend({ name, since: SystemTime });
}

type Made = Readonly<{ id: string; created: string }>;

/** The id of the object with the noted name, if it was made after the note. */
export async function adopt(
  note: Json,
  find: (name: string) => Promise<Made | undefined>,
): Promise<string | undefined> {
  const { name, since } = note as { name: string; since: string };
  const found = await find(name);
  // A volume's time has whole seconds only.
  return found && Date.parse(found.created) >= Math.floor(Date.parse(since) / 1000) * 1000 ? found.id : undefined;
}

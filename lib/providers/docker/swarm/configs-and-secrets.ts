import type Dockerode from "dockerode";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import {
  byName,
  labelsBlock,
  labelsFromDocker,
  labelsToDocker,
  nothingToImport,
  text,
} from "@/lib/providers/docker/shared";
import { optionalComputed, replacing, required } from "@/lib/providers/sdk/fields";
import { lastUnlessNameIsReused } from "@/lib/providers/sdk/release";
import { defineResource } from "@/lib/providers/sdk/resource";
import { badCombination, matching } from "@/lib/providers/sdk/validation";
import { t } from "@/lib/values/type";

type Kind = "config" | "secret";
type Info = Readonly<{
  ID: string;
  CreatedAt: string;
  Spec: { Name: string; Labels?: Record<string, string>; Data?: string };
}>;

const handle = (api: Dockerode, kind: Kind, id: string): Dockerode.Config | Dockerode.Secret =>
  kind === "config" ? api.getConfig(id) : api.getSecret(id);

export const inspectFile = (docker: DockerClient, kind: Kind, id: string): Promise<Info | undefined> =>
  docker.find(`read ${kind} ${id}`, (api) => handle(api, kind, id).inspect() as Promise<Info>);

const canonical = (data: string, encoding: BufferEncoding = "base64"): string =>
  Buffer.from(data, encoding).toString("base64");

const base64 = {
  validate: matching(/^[\w+/\r\n-]*={0,2}\s*$/, "Base64; base64encode() makes it"),
  equivalent: (prior: string, next: string) => canonical(prior) === canonical(next),
};

type File = Readonly<{
  id?: string;
  name: string;
  data?: string;
  data_raw?: string;
  labels: { label: string; value: string }[];
}>;

/** Configs and secrets differ only in that a secret cannot be read back. */
function lifecycle(kind: Kind) {
  const creation = byName(`docker_${kind}`, async (docker, name) => {
    const found = await inspectFile(docker, kind, name);
    return found?.Spec.Name === name ? { id: found.ID, created: found.CreatedAt } : undefined;
  });
  return {
    async create(
      docker: DockerClient,
      { name, labels, data, data_raw = "" }: File,
      context: Parameters<typeof creation.intend>[2],
    ) {
      const spec = {
        Name: name,
        Labels: labelsToDocker(labels),
        Data: data ? canonical(data) : canonical(data_raw, "utf8"),
      };
      await creation.intend(docker, name, context);
      const { id } = await docker.call(`create ${kind} ${name}`, (api) =>
        kind === "config" ? api.createConfig(spec) : api.createSecret(spec),
      );
      await context.identify(id);
      return { id: id as string };
    },
    async read(docker: DockerClient, { id }: File) {
      const found = await inspectFile(docker, kind, id!);
      return found && { name: found.Spec.Name, labels: labelsFromDocker(found.Spec.Labels) };
    },
    delete: (docker: DockerClient, { id, name }: File) =>
      docker.find(`remove ${kind} ${name}`, (api) => handle(api, kind, id!).remove()),
    settle: creation.settle,
    release: { retires: lastUnlessNameIsReused },
  };
}

const common = { id: optionalComputed(t.string), ...replacing({ name: required(t.string), labels: labelsBlock }) };

export const config = defineResource({
  schema: {
    ...common,
    ...replacing({
      data: { ...text, ...base64, conflictsWith: ["data_raw"], derivedFrom: ["data_raw"] },
      data_raw: text,
    }),
  },
  ...lifecycle("config"),
  validate: ({ data, data_raw }) =>
    data === undefined && data_raw === undefined ? badCombination("Give either data or data_raw.") : undefined,
  // The same bytes, written the other way, are no change.
  plan(_docker, { prior, planned }) {
    const bytes = ({ data, data_raw }: { data?: unknown; data_raw?: unknown }): unknown =>
      typeof data === "string" && data ? canonical(data) : typeof data_raw === "string" && canonical(data_raw, "utf8");
    return prior && bytes(prior) === bytes(planned)
      ? { planned: { data: prior.data, data_raw: prior.data_raw } }
      : undefined;
  },
  async import(docker, id) {
    const found = (await inspectFile(docker, "config", id)) ?? nothingToImport("config", id);
    return { id: found.ID, data: found.Spec.Data };
  },
});

export const secret = defineResource({
  version: 1,
  schema: { ...common, ...replacing({ data: { ...required(t.string), ...base64, sensitive: true } }) },
  ...lifecycle("secret"),
});

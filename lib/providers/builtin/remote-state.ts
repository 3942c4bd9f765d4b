import { posix } from "node:path";
import type { CallContext } from "@/lib/engine/provider";
import { computed, optional, required } from "@/lib/providers/sdk/fields";
import { type DataSource, defineDataSource } from "@/lib/providers/sdk/resource";
import { failCall } from "@/lib/providers/sdk/validation";
import { backendCredentials } from "@/lib/secrets/backend-credentials";
import { type BackendName, isBackendName } from "@/lib/state/backends";
import { onlyConcealed } from "@/lib/values/flags";
import { formatNumber } from "@/lib/values/number";
import { valueAt } from "@/lib/values/path";
import { t } from "@/lib/values/type";
import { object, type Path, type Value } from "@/lib/values/value";

/** The arguments of a `terraform_remote_state` that say which state it means. */
export type StateRequest = Readonly<{ backend: BackendName; config: Value; workspace?: string }>;

/** Gives a state's outputs, or fails the call. */
export type ReadOutputs = (request: StateRequest, context: CallContext) => ReadonlyMap<string, Value>;

export const NO_STATE = "Unable to find remote state";

export const invalidBackend = (detail: string): never => failCall("Invalid backend configuration", detail, ["config"]);

/** Undefined for a setting that is left out. */
export function settingAt(config: Value, path: Path): string | undefined {
  const value = valueAt(config, path);
  if (!value || value.kind === "null") return undefined;
  if (value.kind === "number") return formatNumber(value.value);
  if (value.kind === "string" || value.kind === "bool") return String(value.value);
  return invalidBackend(`The backend's ${path.join(".")} must be a string.`);
}

/** The file that the local backend means. */
export function localPath({ config, workspace }: StateRequest): string {
  for (const name of "entries" in config ? config.entries.keys() : [])
    if (name !== "path" && name !== "workspace_dir")
      invalidBackend(`The local backend takes path and workspace_dir, and no "${name}".`);
  const [path, folder] = [settingAt(config, ["path"]), settingAt(config, ["workspace_dir"])];
  if (path === "") failCall("Invalid local state file path", "The path must not be empty.");
  if (!workspace || workspace === "default") return path ?? "terraform.tfstate";
  return posix.join(folder || "terraform.tfstate.d", workspace, "terraform.tfstate");
}

const isMapping = (value: Value | symbol): boolean =>
  typeof value === "symbol" || value.kind === "null" || value.kind === "unknown" || "entries" in value;

export const remoteState = (readOutputs: ReadOutputs): DataSource<unknown> =>
  defineDataSource({
    schema: {
      backend: {
        ...required(t.string),
        validate: (name: string) =>
          isBackendName(name)
            ? undefined
            : { summary: "Invalid backend configuration", detail: "Terraform has no backend of that name." },
      },
      config: {
        ...optional(t.dynamic),
        concealed: Array.from(backendCredentials, (name) => [name]),
      },
      defaults: optional(t.dynamic),
      // A state file does not say which of them were sensitive where they came from.
      outputs: { ...computed(t.dynamic), copyOf: "defaults", concealedIfAdopted: true },
      workspace: optional(t.string),
    },
    validate({ config, defaults }) {
      if (!isMapping(config))
        return { summary: "Invalid backend configuration", detail: "config must be an object.", path: ["config"] };
      if (!isMapping(defaults))
        return { summary: "Invalid default values", detail: "defaults must be an object.", path: ["defaults"] };
    },
    read(_client, { backend, config, workspace, defaults }, context) {
      const outputs = readOutputs({ backend: backend as BackendName, config, workspace }, context);
      // Terraform drops an output's sensitivity here. It stays concealed.
      return { outputs: onlyConcealed(object([...("entries" in defaults ? defaults.entries : []), ...outputs])) };
    },
  });

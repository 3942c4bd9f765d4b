/** The settings that say where a backend keeps a state, each with its default. One with none must be given. */
export const backends = {
  remote: { name: null },
  local: { path: "terraform.tfstate" },
  s3: { bucket: null, key: null, workspace_key_prefix: "env:" },
  gcs: { bucket: null, prefix: "" },
  azurerm: { storage_account_name: null, container_name: null, key: null },
  consul: { path: null },
  http: { address: null },
  pg: { conn_str: "", schema_name: "terraform_remote_state", table_name: "states" },
  kubernetes: { secret_suffix: null, namespace: "default" },
  cos: { bucket: null, prefix: "", key: "terraform.tfstate" },
  oss: { bucket: null, prefix: "env:", key: "terraform.tfstate" },
  oci: { namespace: null, bucket: null, key: "terraform.tfstate", workspace_key_prefix: "" },
} as const satisfies Record<string, Record<string, string | null>>;

export type BackendName = keyof typeof backends;

export const backendNames = Object.keys(backends) as BackendName[];

export const isBackendName = (name: string): name is BackendName => Object.hasOwn(backends, name);

/** For the others, a Terraform workspace is a part of the name or the path, or there is only one. */
export const takesWorkspace = (backend: BackendName): boolean => !["remote", "local", "http"].includes(backend);

export const dockerHub = "docker.io";
const hubAliases = /^((index|registry-1|registry|registry\.hub)\.)?docker\.(io|com)$/;

/** The registry that a login's address, or the first part of an image's name, stands for. */
export function registryOf(address: string): string {
  const [host] = address
    .toLowerCase()
    .replace(/^https?:\/\//, "")
    .split("/");
  return hubAliases.test(host) ? dockerHub : host;
}

/** The name under which the engine looks a login up. */
export const serverAddress = (registry: string): string =>
  registry === dockerHub ? "https://index.docker.io/v1/" : registry;

export type Reference = Readonly<{ registry: string; repository: string; tag?: string; digest?: string }>;

/** An image's name with its defaults filled in: `nginx` is `docker.io/library/nginx:latest`. */
export function parseReference(name: string): Reference {
  const [tagged, digest] = name.split("@");
  const [path, tag = digest ? undefined : "latest"] = tagged.split(/:(?=[^/]*$)/);
  const [first, ...rest] = path.split("/");
  const hasRegistry = rest.length > 0 && /[.:A-Z]|^localhost$/.test(first);
  const registry = hasRegistry ? registryOf(first) : dockerHub;
  const own = hasRegistry ? rest.join("/") : path;
  return { registry, repository: registry === dockerHub && !own.includes("/") ? `library/${own}` : own, tag, digest };
}

export function repositoryOf(name: string): string {
  const { registry, repository } = parseReference(name);
  return `${registry}/${repository}`;
}

/** One spelling for every name that means the same. */
export function fullName(name: string): string {
  const { tag, digest } = parseReference(name);
  return repositoryOf(name) + (digest ? `@${digest}` : `:${tag}`);
}

export const isImageId = (name: string): boolean => /^(sha256:[0-9a-f]+|[0-9a-f]{64})$/.test(name);

/** Whether a name can come to mean another image. */
export const isTag = (name: string): boolean => !isImageId(name) && !name.includes("@");

/** The repository of a name, spelled as it is there. */
export const withoutTag = (name: string): string => name.replace(/(:[^/:@]+)?(@.*)?$/, "");

export const atDigest = (name: string, digest: string): string => `${withoutTag(name)}@${digest}`;

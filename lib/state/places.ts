import { posix } from "node:path";
import { type BackendName, backends, takesWorkspace } from "./backends";

/** Where a state is kept, in one spelling and with no credential. `settings` has `workspace` too, unless that is the default. */
export type Place = Readonly<{ backend: BackendName; settings: Readonly<Record<string, string>> }>;

/** An address may have a password before its host or in its query, and PostgreSQL's may be a list of pairs. */
function withoutCredentials(address: string): string {
  if (!address.includes("://")) return (address.match(/(?<=^|\s)(dbname|host|port)=\S+/g) ?? []).sort().join(" ");
  if (!URL.canParse(address)) return "";
  const { protocol, host, pathname } = new URL(address);
  return `${protocol.replace("postgresql", "postgres")}//${host}${pathname.replace(/\/$/, "")}`;
}

const spellings: Readonly<Record<string, (text: string) => string>> = {
  path: (path) => posix.normalize(path.replaceAll("\\", "/")),
  prefix: (prefix) => prefix.replace(/^\/|\/$/g, ""),
  address: withoutCredentials,
  conn_str: withoutCredentials,
};

/** `given` has a backend's settings, and `workspace`. The answer is the name of a setting if that one is missing. */
export function placeOf(backend: BackendName, given: (name: string) => string | undefined): Place | string {
  const settings: Record<string, string> = {};
  for (const [name, fallback] of Object.entries<string | null>(backends[backend])) {
    const written = given(name) || fallback || "";
    const text = written && (spellings[name]?.(written) ?? written);
    if (text) settings[name] = text;
    else if (fallback === null) return name;
  }
  const workspace = given("workspace");
  if (workspace && workspace !== "default" && takesWorkspace(backend)) settings.workspace = workspace;
  else delete settings.workspace_key_prefix;
  return { backend, settings };
}

export const placeKey = (place: Place): string => JSON.stringify(place);

export const parsePlace = (key: string): Place => JSON.parse(key);

export const placeNamed = (name: string): Place => ({ backend: "remote", settings: { name } });

export const placeText = ({ backend, settings }: Place): string =>
  `${backend} (${Object.entries(settings)
    .map(([name, text]) => `${name} = ${JSON.stringify(text)}`)
    .join(", ")})`;

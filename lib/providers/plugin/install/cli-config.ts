import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { domainToASCII } from "node:url";
import { type Diagnostic, fail, warning } from "@/lib/hcl/diagnostic";

export type Variables = Readonly<Record<string, string | undefined>>;

/** One block of `provider_installation`. `location` is a mirror's folder or URL. */
export type Method = Readonly<{
  kind: string;
  location: string;
  include?: readonly string[];
  exclude?: readonly string[];
}>;

/** What is used of Terraform's CLI configuration. */
export type CliConfig = Readonly<{
  /** Undefined if it does not say. */
  methods?: readonly Method[];
  /** Where Terraform looks for plugins unasked. */
  impliedMirrors: readonly string[];
  /** Where `init` keeps the packages that folders share. */
  cacheFolder?: string;
  /** Whether a cached package is taken with no lock to check it against. */
  trustsCache: boolean;
  needsSignature: boolean;
  needsCurrentKey: boolean;
  token(host: string): string | undefined;
  service(host: string, name: string): string | undefined;
}>;

/** A body keeps its order and its repeats. A block's labels are levels of nesting. */
type Node = string | readonly Entry[];
type Entry = readonly [string, Node];

const TOKEN = /\s+|#.*|\/\/.*|\/\*[^]*?\*\/|("(?:\\.|[^"\\])*"|[\w.-]+|\S)/g;

/** The file is in HCL's first version or in JSON. That version allows quoted names and blocks on one line, which today's does not. */
function parse(text: string): readonly Entry[] {
  const tokens = Array.from(text.matchAll(TOKEN), (match) => match[1]).filter(
    (token) => token && !"=:,".includes(token),
  );
  function word(): string {
    const token = tokens.shift() ?? "";
    if (!/^("[^]*"|[\w.-]+)$/.test(token))
      throw new SyntaxError(token ? `it has an unexpected ${token}` : "it ends too soon");
    return token.startsWith('"') ? JSON.parse(token) : token;
  }
  function until(end: string | undefined, item: () => Entry): Entry[] {
    const entries: Entry[] = [];
    while (tokens[0] !== end) entries.push(item());
    tokens.shift();
    return entries;
  }
  function value(): Node {
    if (tokens[0] !== "{" && tokens[0] !== "[") return word();
    return tokens.shift() === "{" ? until("}", entry) : until("]", () => ["", value()]);
  }
  function entry(): Entry {
    const name = word();
    const isLabelled = /^(credentials|credentials_helper|host|oci_credentials)$/.test(name) && tokens[0] !== "{";
    return [name, isLabelled ? [entry()] : value()];
  }
  return tokens[0] === "{" ? (value() as Entry[]) : until(undefined, entry);
}

/** Everything at a path. A list counts as its items. */
function find(node: Node, ...path: string[]): Node[] {
  if (typeof node !== "string" && node[0]?.[0] === "") return node.flatMap(([, item]) => find(item, ...path));
  if (path.length === 0) return [node];
  if (typeof node === "string") return [];
  return node.flatMap(([name, child]) => (name.toLowerCase() === path[0] ? find(child, ...path.slice(1)) : []));
}

const texts = (node: Node, ...path: string[]): string[] =>
  find(node, ...path).filter((item) => typeof item === "string");

function readFile(path: string): readonly Entry[] {
  try {
    const bytes = readFileSync(path);
    return parse(new TextDecoder(bytes[0] === 0xff ? "utf-16le" : "utf-8").decode(bytes));
  } catch (thrown) {
    // JSON's own message would quote the text, which may be a token.
    const { message } = thrown as Error;
    const reason = message.includes("JSON") ? "a string in it has a bad escape; write a backslash twice" : message;
    fail(undefined, "Invalid CLI configuration", `${path} cannot be read: ${reason}.`);
  }
}

function readMethods(block: Node): Method[] {
  return (typeof block === "string" ? [] : block).flatMap(([kind, bodies]) =>
    find(bodies).map((body) => {
      const [location = ""] = [...texts(body, "path"), ...texts(body, "url")];
      const isKnown = kind === "direct" || (["filesystem_mirror", "network_mirror"].includes(kind) && location);
      const detail = `Plandock installs by direct, by filesystem_mirror with a path, and by network_mirror with a url. This ${kind} block is none of them.`;
      if (!isKnown) fail(undefined, "Invalid CLI configuration", detail);
      return { kind, location, include: texts(body, "include"), exclude: texts(body, "exclude") };
    }),
  );
}

export const missingCliConfig = ({ TF_CLI_CONFIG_FILE: path }: Variables): Diagnostic | undefined =>
  path && !existsSync(path)
    ? warning(
        undefined,
        "Unable to open CLI configuration file",
        `TF_CLI_CONFIG_FILE names ${path}, which does not exist.`,
      )
    : undefined;

const expand = (text: string, env: Variables): string =>
  text.replace(/\$(?:(\w+)|\{(\w+)\})/g, (_, bare?: string, braced?: string) => env[bare ?? braced!] ?? "");

export function readCliConfig(env: Variables): CliConfig {
  const home = env.HOME ?? env.APPDATA;
  const atHome = (...names: string[]): string[] =>
    home ? names.map((name) => join(home, name)).filter(existsSync) : [];
  const named = env.TF_CLI_CONFIG_FILE;
  const paths = named ? [named].filter(existsSync) : atHome(".tofurc", ".terraformrc", "terraform.rc").slice(0, 1);
  const all = [...paths, ...atHome(".terraform.d/credentials.tfrc.json")].flatMap(readFile);
  const [installation] = find(all, "provider_installation");
  const hostOf = (name: string): string =>
    domainToASCII(name.slice("TF_TOKEN_".length).replaceAll("__", "-").replaceAll("_", "."));
  return {
    methods: installation ? readMethods(installation) : undefined,
    impliedMirrors: ["terraform.d/plugins", ...atHome(".terraform.d/plugins", ".local/share/terraform/plugins")],
    cacheFolder: env.TF_PLUGIN_CACHE_DIR || expand(texts(all, "plugin_cache_dir")[0] ?? "", env) || undefined,
    trustsCache:
      (env.TF_PLUGIN_CACHE_MAY_BREAK_DEPENDENCY_LOCK_FILE || "0") !== "0" ||
      texts(all, "plugin_cache_may_break_dependency_lock_file").includes("true"),
    needsSignature: env.OPENTOFU_ENFORCE_GPG_VALIDATION === "true",
    needsCurrentKey: env.OPENTOFU_ENFORCE_GPG_EXPIRATION === "true",
    token: (host) =>
      Object.entries(env).find(([name]) => name.startsWith("TF_TOKEN_") && hostOf(name) === host)?.[1] ??
      texts(all, "credentials", host, "token")[0],
    service: (host, name) => texts(all, "host", host, "services", name)[0],
  };
}

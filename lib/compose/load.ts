import { posix } from "node:path";
import { fail } from "@/lib/hcl/diagnostic";
import type { SourceFile, Span } from "@/lib/hcl/source";
import { sourceFile } from "@/lib/hcl/text";
import type { ExistingObject } from "@/lib/providers/docker/adoption/existing";
import { childOf, isList, isMapping, type Node, readDocument } from "./document";
import { Entry, type Reading, settle } from "./entry";
import { readEnvFile, type Settings } from "./env-file";

import { interpolate, type Reference, substitute } from "./interpolation";
import { merge, normalize } from "./merge";
import { HOLE, Variables } from "./variables";

/** All paths are absolute, with forward slashes. */
export type Source = Readonly<{
  /** The bytes of a file, or undefined if there is no such file. */
  read(path: string): Uint8Array | undefined;
  /** The names in a folder, or undefined if there is no such folder. */
  list(path: string): readonly string[] | undefined;
}>;

export type Options = Readonly<{
  source: Source;
  /** Where Compose would be run. */
  folder: string;
  /** Where the configuration will be. Its paths lead from there to the project's files. */
  out: string;
  /** With none, those that Compose would find. */
  files?: readonly string[];
  /** Only HOME and Compose's own settings are read from it, such as COMPOSE_FILE and COMPOSE_PROFILES. */
  environment?: Readonly<Record<string, string | undefined>>;
  /** Copy the files of relative bind mounts, secrets and configs into containers, for a host that does not have them. */
  uploads?: boolean;
  /** What a host has. Whatever of it is the project's gets an `import` block. */
  existing?: readonly ExistingObject[];
}>;

export const NAMES = ["compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"];
const OVERRIDES = ["compose", "docker-compose"].flatMap((name) => [`${name}.override.yml`, `${name}.override.yaml`]);
const [MAX_BYTES, MAX_READS, MAX_EXTENDS] = [1 << 20, 1000, 50];

/** Reads a project's files into one tree. */
export class Project implements Reading {
  readonly variables = new Variables();
  readonly warnings: Reading["warnings"] = [];
  readonly name: string = "";
  readonly profiles: readonly string[];
  readonly root: Entry;
  readonly folder: string;
  /** The files that were merged, in order. */
  readonly files: readonly string[];
  /** Those, and the ones that they include or extend. */
  readonly documents = new Set<string>();
  /** The files whose content is now in the configuration. */
  readonly absorbed = new Set<string>();
  /** The files that `upload` blocks and builds' secrets read. */
  readonly copied = new Set<string>();
  /** What `.env` gave the files of each folder. */
  private readonly scopes = new Map<string, Settings>();
  private reads = 0;

  constructor(readonly options: Options) {
    const { folder, files = [], environment = {} } = options;
    const dotEnvs = new Map<string, Settings>();
    const dotEnv = (at: string): Settings => dotEnvs.set(at, dotEnvs.get(at) ?? this.dotEnv(at, new Map())).get(at)!;
    const setting = (name: string, at: string): string | undefined =>
      environment[name] || dotEnv(at).get(name) || undefined;
    const named = files.length
      ? files
      : setting("COMPOSE_FILE", folder)?.split(setting("COMPOSE_PATH_SEPARATOR", folder) ?? ":");
    const paths = named?.map((file) => posix.resolve(folder, file)) ?? this.find(folder);
    [this.files, this.folder] = [paths, posix.dirname(paths[0])];
    const settings = new Map([...dotEnv(this.folder), ...(files.length ? [] : dotEnv(folder))]);
    const own = (name: string): string | undefined => environment[name] || settings.get(name) || undefined;

    const written = paths
      .map((path) =>
        childOf(
          readDocument(this.read(path), this.folder, (text) => text),
          "name",
        ),
      )
      .findLast(Boolean);
    const given =
      typeof written?.value === "string" &&
      interpolate(
        written.value,
        ({ name, operator, operand }) => {
          // The name decides whose volumes are taken over, so here the shell counts too.
          const value = environment[name] ?? settings.get(name);
          if (!value && !/[-+]/.test(operator) && !own("COMPOSE_PROJECT_NAME"))
            fail(
              written.span,
              "The project's name is not known",
              `It needs ${name}. Set that, or COMPOSE_PROJECT_NAME.`,
            );
          return substitute(value, operator, operand);
        },
        (problem) => fail(written.span, "Invalid interpolation", problem),
      );
    this.name = (own("COMPOSE_PROJECT_NAME") || given || posix.basename(this.folder))
      .toLowerCase()
      .replace(/[^a-z0-9_-]/g, "")
      .replace(/^[_-]+/, "");
    if (!this.name)
      fail(
        written?.span,
        "The project has no name",
        "Give the Compose file a name of letters and digits, as in name: shop.",
      );
    this.profiles =
      own("COMPOSE_PROFILES")
        ?.split(",")
        .map((name) => name.trim()) ?? [];
    this.root = new Entry(this, this.load(paths, this.folder, settings, []));
  }

  private find(start: string): string[] {
    for (let folder = start; ; folder = posix.dirname(folder)) {
      const [main, override] = [NAMES, OVERRIDES].map((names) =>
        names.map((name) => posix.join(folder, name)).find((path) => this.options.source.read(path)),
      );
      if (main) return override ? [main, override] : [main];
      if (folder === "/")
        fail(
          undefined,
          "No Compose file",
          `Neither this folder nor one above it has ${NAMES.join(", ")}. Name the file.`,
        );
    }
  }

  read(path: string, span?: Span): SourceFile {
    const name = posix.relative(this.options.folder, path);
    if (++this.reads > MAX_READS) fail(span, "Too many files", `A project may read files ${MAX_READS} times.`);
    const bytes = this.options.source.read(path) ?? fail(span, "No such file", `There is no file ${name}.`);
    if (bytes.length > MAX_BYTES) fail(span, "The file is too large", `${name} has more than 1 MB.`);
    const { text, lossy } = sourceFile(name, bytes);
    if (lossy || HOLE.test(text))
      fail(span, "Invalid character encoding", `${name} must be UTF-8, with no character from U+100000 on.`);
    this.absorbed.add(path);
    return { name, text: text.replaceAll("\r\n", "\n") };
  }

  private dotEnv(folder: string, outer: Settings): Settings {
    const path = posix.join(folder, ".env");
    return this.options.source.read(path) ? readEnvFile(this.read(path), outer, this) : new Map();
  }

  settingsAt = ({ folder }: Node): Settings => this.scopes.get(folder)!;

  /** An expression for a file or folder of the project. `below` is a text with holes. */
  pathExpression(path: string, below = ""): string {
    const relative = [posix.relative(this.options.out, path), below].filter(Boolean).join("/");
    return this.variables.render(this.variables.computed("path.module", "") + (relative && `/${relative}`));
  }

  refer(reference: Reference, settings: Settings, span: Span): string {
    const { name, operator, operand } = reference;
    if (name === "COMPOSE_PROJECT_NAME") return substitute(this.name, operator, operand);
    // Every shell sets these two.
    if (!settings.has(name) && !operator.endsWith("+")) {
      if (name === "PWD") return this.variables.computed(`abspath(${this.pathExpression(this.folder)})`, this.folder);
      if (name === "HOME") return this.variables.computed('pathexpand("~")', this.options.environment?.HOME ?? "~");
    }
    return this.variables.refer(reference, settings.get(name), span);
  }

  private parse(path: string, folder: string, settings: Settings, from?: Span): Node {
    this.documents.add(path);
    if (!this.scopes.has(folder)) this.scopes.set(folder, settings);
    const document = readDocument(this.read(path, from), folder, (text, span) =>
      interpolate(
        text,
        (reference) => this.refer(reference, settings, span),
        (problem) => fail(span, "Invalid interpolation", problem),
      ),
    );
    if (!isMapping(document.value))
      fail(document.span, "Invalid Compose file", `${document.span.file.name} must be a mapping, with services in it.`);
    return normalize(document, {
      settle: (text, node) => settle(this, text, node),
      inherit: (name, { span }) =>
        this.refer({ name, operator: "-", operand: "", isNested: true, isBare: true }, settings, span),
    });
  }

  private load(
    paths: readonly string[],
    folder: string,
    settings: Settings,
    including: readonly string[],
    from?: Span,
  ): Node {
    let model: Node | undefined;
    for (const path of paths) {
      if (including.includes(path))
        fail(from, "Files include each other", `${posix.basename(path)} comes to include itself.`);
      const document = this.parse(path, folder, settings, from);
      const value = new Map(document.value as Map<string, Node>);
      const [services, include] = [value.get("services"), value.get("include")];
      if (services && isMapping(services.value)) {
        const extended = Array.from(
          services.value,
          ([name, service]) => [name, this.extend(service, services, settings, 0)] as const,
        );
        value.set("services", { ...services, value: new Map(extended) });
      }
      if (include?.value) {
        const entry = new Entry(this, include, "include");
        for (const item of entry.items()) model = merge(model, this.include(item, settings, [...including, path]));
        entry.reportUnread();
      }
      for (const key of ["include", "name", "version"]) value.delete(key);
      model = merge(model, { ...document, value });
    }
    return model!;
  }

  private include(item: Entry, outer: Settings, including: readonly string[]): Node {
    const { folder, span } = item.node;
    const pathsIn = (entry: Entry): string[] =>
      (isList(entry.node.value) ? entry.items() : [entry]).map((path) => posix.resolve(folder, path.settled()));
    const [given, directory, envFiles] = item.isMapping
      ? [item.need("path"), item.get("project_directory"), item.get("env_file")]
      : [item];
    const paths = pathsIn(given);
    if (paths.length === 0) item.refuse("needs a path");
    const base = directory ? pathsIn(directory)[0] : posix.dirname(paths[0]);
    let own = envFiles ? new Map() : this.dotEnv(base, outer);
    for (const path of envFiles ? pathsIn(envFiles).filter((path) => path !== "/dev/null") : [])
      own = new Map([...own, ...readEnvFile(this.read(path, span), new Map([...own, ...outer]), this)]);
    return this.load(paths, base, new Map([...own, ...outer]), including, span);
  }

  private extend(service: Node, siblings: Node, settings: Settings, depth: number): Node {
    const node = childOf(service, "extends");
    if (!node?.value) return service;
    const entry = new Entry(this, node, "extends");
    if (depth > MAX_EXTENDS) entry.refuse("goes round in a circle");
    const name = (entry.isMapping ? entry.need("service") : entry).settled();
    const file = entry.isMapping && entry.get("file")?.settled();
    entry.reportUnread();
    const path = file && posix.resolve(node.folder, file);
    const services = path ? childOf(this.parse(path, posix.dirname(path), settings, node.span), "services") : siblings;
    const base =
      childOf(services, name) ?? entry.refuse(`names the service ${name}, which ${file || "this file"} does not have`);
    const value = new Map(service.value as Map<string, Node>);
    value.delete("extends");
    const own = { ...service, value, tag: undefined };
    return { ...merge(this.extend(base, services!, settings, depth + 1), own, ".services.*"), tag: service.tag };
  }
}

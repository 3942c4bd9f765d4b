import type { Outline } from "./outline";
import { LANGUAGE, merged, named, NO_SCHEMAS, type Schemas, type Shape } from "./shapes";

/** Resolves "." and "..", as `node:path` would, which a browser lacks. */
export function joinPaths(...paths: readonly string[]): string {
  const steps: string[] = [];
  for (const step of paths.join("/").split("/"))
    if (step === "..") steps.pop();
    else if (step && step !== ".") steps.push(step);
  return steps.join("/");
}

/** What a file can refer to, and what its blocks may hold. */
export class Scope {
  readonly names: ReadonlySet<string>;
  readonly types: ReadonlySet<string>;
  private readonly folder: string;

  /** `outlines` has every file of the upload, by its path. */
  constructor(
    readonly path: string,
    private readonly outlines: ReadonlyMap<string, Outline>,
    readonly schemas: Schemas,
  ) {
    this.folder = joinPaths(path, "..");
    this.names = new Set(this.inFolder(this.folder).flatMap(({ names }) => names));
    this.types = new Set(schemas.types);
  }

  /** For a file of whose folder nothing is known yet, so that nothing can be said to be undeclared. */
  static unknown(path: string): Scope {
    return new Scope(path, new Map(), NO_SCHEMAS);
  }

  get isKnown(): boolean {
    return this.outlines.size > 0;
  }

  private inFolder(folder: string): Outline[] {
    return [...this.outlines].flatMap(([path, outline]) => (joinPaths(path, "..") === folder ? outline : []));
  }

  /** The variables or the outputs of a module that is called by its path. */
  ofModule(call: string, kind: "var" | "output"): string[] {
    const source = new Map(this.inFolder(this.folder).flatMap(({ calls }) => calls)).get(call);
    const names = source ? this.inFolder(joinPaths(this.folder, source)).flatMap(({ names }) => names) : [];
    return names.flatMap((name) => (name.startsWith(`${kind}.`) ? name.slice(kind.length + 1) : []));
  }

  /** A provider's part of a block, once its schema is here. */
  schemaOf(block: string, type = ""): Shape | undefined {
    return named(this.schemas.shapes, `${block}.${type}`);
  }

  /** All that a top-level block may hold, as far as that is known. */
  shapeOf(block: string, [label]: readonly string[]): Shape | undefined {
    const language = named(LANGUAGE, block);
    const inputs = block === "module" ? this.ofModule(label, "var").map((name) => [name, { type: "" }]) : [];
    return language && merged(this.schemaOf(block, label) ?? { attributes: Object.fromEntries(inputs) }, language);
  }
}

/** The types that these names need a schema for. */
export const typesIn = (names: Iterable<string>): string[] =>
  Array.from(names, (name) => (/^(data|ephemeral)\./.test(name) ? name : `resource.${name}`).split(".", 2).join("."));

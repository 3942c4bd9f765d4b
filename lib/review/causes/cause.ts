export type CauseKind =
  | "variable"
  | "edit"
  | "file"
  | "data"
  /** Another resource is replaced, or made anew. */
  | "replacement"
  /** Another resource is created or updated, and the value comes with that. */
  | "upstream"
  | "request"
  | "taint"
  | "trigger"
  | "impure"
  | "drift"
  /** `terraform.workspace` or `path.cwd`. */
  | "setting"
  | "unknown";

/** Why one attribute of a resource changes, or is not yet known. */
export type Cause = Readonly<{
  /** A top-level argument or block. Empty where the cause is about the whole object, as a taint is. */
  attribute: string;
  /** An address such as `var.stage`, `FILE:LINE` for an edit, a file's path, `timestamp()`, `-replace`, `taint`, `drift` or `unknown`. */
  origin: string;
  kind: CauseKind;
  /** Redacted, and made to follow "because ": `var.stage changed: "dev" → "prod"`. */
  sentence: string;
  location?: Readonly<{ file: string; line: number }>;
  /** Graph nodes, from the origin to the resource's own block. A drawing may lack some, such as a module's variables. */
  path: readonly string[];
}>;

/** By change key, with what forces a replacement first. One origin is listed once for each attribute that it changes. */
export type Causes = Readonly<Record<string, readonly Cause[]>>;

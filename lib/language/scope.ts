import type { Value } from "@/lib/values/value";
import type { Files } from "./files";

export type Scope = Readonly<{
  variables: ReadonlyMap<string, Value>;
  files: Files;
  /** Functions whose result differs from call to call are unknown before apply. */
  phase: "validate" | "plan" | "apply";
  planTime: string;
  constant?: boolean;
}>;

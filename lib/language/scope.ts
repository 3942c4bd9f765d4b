import type { Expression } from "@/lib/hcl/ast";
import type { Value } from "@/lib/values/value";
import type { Files } from "./files";
import type { TerraformFunction } from "./functions/define";

export type Scope = Readonly<{
  variables: ReadonlyMap<string, Value>;
  files: Files;
  /** Functions whose result differs from call to call are unknown before apply. */
  phase: "validate" | "plan" | "apply";
  planTime: string;
  constant?: boolean;
  /** Takes the value of each argument that is decoded in this scope, from before its conversion. */
  noted?: Map<Expression, Value>;
  /** Looks up `provider::NAME::FUNCTION`. A text says why there is none; undefined leaves it to the built-in table. */
  providerFunction?(name: string): TerraformFunction | string | undefined;
}>;

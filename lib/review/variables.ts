import type { Abridged } from "@/lib/secrets/redacted";
import type { DiagnosticView } from "./location";

export const variableTypes = ["string", "number", "bool", "expression"] as const;

/** How a variable's text is read. An expression is HCL, for lists, maps and objects. */
export type VariableType = (typeof variableTypes)[number];

/** The `origin` of a value that a promotion gave to this very run. */
export const PROMOTED = "the promotion";

export const originInSet = (set: string): string => `the set ${set}`;

export type VariableView = Readonly<{
  name: string;
  description?: string;
  /** The declared type, as HCL. */
  constraint: string;
  type: VariableType;
  sensitive: boolean;
  /** The variable is sensitive, or is or was passed to a module's variable that is. */
  masked: boolean;
  /** This run's files declare the variable sensitive, or pass it to such a variable. */
  maskedByFiles?: boolean;
  /** Where the value comes from; absent if there is none yet. */
  origin?: string;
  /** Where the values are that lost to this one: the workspace, variable sets and a variable file. */
  overrides?: string;
  /** Absent for a secret. */
  text?: string;
}> &
  Abridged;

export type Inspection = Readonly<{
  variables: readonly VariableView[];
  /** Those that are about one variable's value name it. */
  diagnostics: readonly (DiagnosticView & Readonly<{ variable?: string }>)[];
}>;

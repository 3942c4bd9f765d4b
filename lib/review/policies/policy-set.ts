import type { SourceFile } from "@/lib/hcl/source";
import { readRules, type Rule } from "./rules";

export type PolicySource = SourceFile & Readonly<{ isBuiltIn?: boolean }>;

/** All the rules that hold for a workspace. A run records `hash`, and is asked again when that is no longer the one. */
export type PolicySet = Readonly<{ hash: string; workspace: string; sources: readonly PolicySource[] }>;

/** No custom rule has a slash in its name. */
export const builtInRule = (name: string): string => `built-in/${name}`;

export const rulesOf = ({ sources }: Pick<PolicySet, "sources">): Rule[] =>
  sources.flatMap((source) =>
    readRules([source]).map((rule) => (source.isBuiltIn ? { ...rule, name: builtInRule(source.name) } : rule)),
  );

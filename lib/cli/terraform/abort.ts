import { fail } from "@/lib/hcl/diagnostic";

/** Ends the command with an error that has no place in the configuration. */
export function abort(summary: string, detail: string): never {
  fail(undefined, summary, detail);
}

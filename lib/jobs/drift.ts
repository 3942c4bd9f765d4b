import type { ChangeView } from "@/lib/review/diff/changes";

/** Each of `changes` leads from state to the host: an update for what differs, and a destroy for what is gone. */
export type DriftResult = Readonly<
  | { status: "clean" }
  | { status: "drifted"; changes: readonly ChangeView[] }
  | { status: "unreachable" | "failed"; reason: string }
>;

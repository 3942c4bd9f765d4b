import { z } from "zod";

const address = z.string().trim().min(1, "Give an address.").max(2000);

export const operationSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("revert"), serial: z.int32().min(1) }),
  /** `path` is the state file's, in the run's upload. */
  z.object({ kind: z.literal("move-in"), path: z.string().max(1024) }),
  z.object({ kind: z.literal("move"), from: address, to: address }),
  z.object({ kind: z.literal("forget"), address }),
]);

export type Operation = z.output<typeof operationSchema>;

/** An operation that writes state, and asks nothing of a host. */
export type StateEdit = Exclude<Operation, { kind: "revert" }>;

export const isStateEdit = (operation: Operation | null | undefined): operation is StateEdit =>
  !!operation && operation.kind !== "revert";

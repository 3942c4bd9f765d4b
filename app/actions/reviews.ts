"use server";
import { z } from "zod";
import { addComment, resolveThread } from "@/lib/server/runs/comments";
import { markSeen } from "@/lib/server/runs/lineage";
import { planWithMoves } from "@/lib/server/runs/moves";
import { planPart } from "@/lib/server/runs/narrow";
import { action, newRunAction, nothing } from "./action";

const address = z.string().min(1).max(2000);
const threadId = z.int32().positive();

export const markSeenAction = action("run.read", nothing, markSeen);

export const addCommentAction = action(
  "run.comment",
  z.object({
    text: z.string().trim().min(1, "Write something first.").max(10_000),
    address: address.optional(),
    line: z.object({ file: address, line: z.int32().positive(), removed: z.boolean().optional() }).optional(),
    threadId: threadId.optional(),
  }),
  addComment,
);

export const resolveThreadAction = action("run.comment", z.object({ threadId, resolved: z.boolean() }), resolveThread);

export const planPartAction = newRunAction(
  "run.plan-again",
  z.object({ address, keep: z.enum(["only", "others"]) }),
  planPart,
);

export const planWithMovesAction = newRunAction(
  "run.plan-again",
  z.object({ address: address.optional() }),
  (grant, { address }) => planWithMoves(grant, address),
);

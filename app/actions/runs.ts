"use server";
import { z } from "zod";
import { purgeRun } from "@/lib/server/erasing/purge";
import {
  approveRun,
  dismissObjection,
  liftObjection,
  requestChanges,
  withdrawApproval,
} from "@/lib/server/gate/approvals";
import { applyRun, cancelRun, discardRun } from "@/lib/server/runs/apply";
import { planAgain } from "@/lib/server/runs/create";
import { decideWatch } from "@/lib/server/runs/watch";
import { action, newRunAction, nothing } from "./action";

const plan = z.object({ digest: z.string() });
const objection = z.object({ id: z.int32() });

export const approveRunAction = action(
  "run.approve",
  plan.extend({
    acceptsDataLoss: z.boolean().default(false),
    acceptsErrors: z.boolean().default(false),
    applies: z.boolean().optional(),
  }),
  approveRun,
);

export const requestChangesAction = action(
  "run.approve",
  plan.extend({ reason: z.string().trim().min(1, "Say what should change.").max(2000) }),
  requestChanges,
);

export const withdrawApprovalAction = action("run.approve", nothing, withdrawApproval);

export const liftObjectionAction = action("run.approve", objection, (grant, { id }) => liftObjection(grant, id));

export const dismissObjectionAction = action("run.dismiss", objection, (grant, { id }) => dismissObjection(grant, id));

export const applyRunAction = action("run.apply", plan, (grant, { digest }) => applyRun(grant, digest));

export const discardRunAction = action("run.discard", nothing, discardRun);

export const cancelRunAction = action("run.cancel", nothing, cancelRun);

export const decideWatchAction = action(
  "run.decide",
  z.object({ decision: z.enum(["keep", "undo"]) }),
  (grant, { decision }) => decideWatch(grant, decision),
);

export const purgeRunAction = action("run.purge", nothing, purgeRun);

export const planAgainAction = newRunAction("run.plan-again", nothing, (grant) => planAgain(grant));

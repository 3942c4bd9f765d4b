"use server";
import { z } from "zod";
import { addFreeze, freezeSchema, removeFreeze } from "@/lib/server/freezes/freezes";
import { policySchema, removePolicy, savePolicy } from "@/lib/server/policies/custom";
import { exceptionSchema, grantException, revokeException } from "@/lib/server/policies/exceptions";
import { levelsSchema, setLevels } from "@/lib/server/policies/levels";
import { trialSchema, tryPolicy } from "@/lib/server/policies/trials";
import { action, settingsAction } from "./action";

const one = z.object({ id: z.uuid() });

export const setRuleLevelsAction = settingsAction("server.policies", levelsSchema, setLevels);

export const savePolicyAction = settingsAction("server.policies", policySchema, savePolicy);

export const removePolicyAction = settingsAction("server.policies", one, (grant, { id }) => removePolicy(grant, id));

export const tryPolicyAction = action("server.policies", trialSchema, tryPolicy);

export const grantExceptionAction = action("workspace.except", exceptionSchema, grantException);

export const revokeExceptionAction = action("workspace.except", z.object({ id: z.int32() }), (grant, { id }) =>
  revokeException(grant, id),
);

export const addFreezeAction = action("server.policies", freezeSchema, addFreeze);

export const removeFreezeAction = action("server.policies", one, (grant, { id }) => removeFreeze(grant, id));

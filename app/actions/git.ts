"use server";
import { forgeFormSchema, linkForge, unlinkForge } from "@/lib/server/forges/links";
import { planPullRequest, previewRequestSchema } from "@/lib/server/forges/previews";
import { planBranch } from "@/lib/server/git/commit-runs";
import { checkBranchNow, connect, disconnect } from "@/lib/server/git/connections";
import { connectionFormSchema } from "@/lib/server/git/form";
import { makeWebhookSecret } from "@/lib/server/git/webhook";
import { action, newRunAction, nothing, settingsAction } from "./action";

export const connectGitAction = settingsAction("workspace.settings", connectionFormSchema, connect);

export const disconnectGitAction = settingsAction("workspace.settings", nothing, disconnect);

export const makeWebhookSecretAction = action("workspace.settings", nothing, makeWebhookSecret);

export const checkBranchAction = action("workspace.plan", nothing, checkBranchNow);

export const planBranchAction = newRunAction("workspace.plan", nothing, planBranch);

export const linkForgeAction = settingsAction("workspace.settings", forgeFormSchema, linkForge);

export const unlinkForgeAction = settingsAction("workspace.settings", nothing, unlinkForge);

export const planPullRequestAction = action("workspace.plan", previewRequestSchema, planPullRequest);

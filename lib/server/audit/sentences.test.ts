import { expect, test } from "vitest";
import { auditSentence } from "./sentences";

const plan = `plan ${"9f3a61c".padEnd(64, "0")}`;

test.each([
  ["sign-in", "", "signed in."],
  ["run.create", "Bump: <b>1.1</b>", "started run 3 in shop: “Bump: <b>1.1</b>”."],
  ["run.approved", plan, "approved run 3 in shop (plan 9f3a61c)."],
  ["run.requested-changes", `${plan}: Why: this?`, "requested changes to run 3 in shop (plan 9f3a61c): “Why: this?”."],
  ["run.apply", `${plan}, approved by a@b.c`, "started the apply of run 3 in shop (plan 9f3a61c, approved by a@b.c)."],
  ["run.import", "a plan by OpenTofu 1.9: Go", "imported a plan by OpenTofu 1.9 as run 3 in shop: “Go”."],
  ["run.comment", "", "commented on run 3 in shop."],
  ["run.comment", "docker_container.web", "commented on docker_container.web in run 3 in shop."],
  ["run.comment", "Resolved a comment on the run.", "resolved a comment on the run (run 3 in shop)."],
  [
    "workspace.approval-rule",
    '{"approvals":2,"authorsMayApprove":false,"expiryHours":null,"approvers":[]}',
    "changed the approval rule of shop (approvals needed: 2; authors may approve: no; hours until an approval expires: not set; approvers: none).",
  ],
  ["host.add", "prod at tcp://prod", "added a host (prod at tcp://prod)."],
  ["constructor", "what", "did constructor: “what”."],
])("%s with %j", (action, detail, sentence) =>
  expect(auditSentence(action, { detail, workspace: "shop", run: "run 3 in shop" })).toBe(sentence),
);

import { z } from "zod";

const count = z.coerce.number().int().min(1, "A plan needs at least one approval.").max(20);

export const approvalRuleSchema = z.object({
  approvals: count.default(1),
  /** For a plan that destroys or replaces; it never lowers `approvals`. */
  destructiveApprovals: count.default(1),
  /** The same, for a plan with a finding whose severity is `danger`. */
  dangerApprovals: count.default(1),
  /** If not empty, only these people's approvals count. */
  approverIds: z.array(z.string()).default([]),
  authorsMayApprove: z.boolean().default(false),
  applyOnLastApproval: z.boolean().default(false),
  // An empty field means never.
  expiryHours: z.preprocess((hours) => hours || null, z.coerce.number().positive().max(8760).nullable()).default(null),
});

export type ApprovalRule = z.output<typeof approvalRuleSchema>;

type Approval = Readonly<{ userId: string; email: string; digest: string; createdAt: Date }>;

/** An open request for changes. */
export type Objection = Readonly<{
  id: number;
  userId: string;
  email: string;
  reason: string;
  madeOn: Readonly<{ id: string; number: number }>;
}>;

export type Ballot = Readonly<{
  rule: ApprovalRule;
  digest: string | null;
  destroys: boolean;
  isDangerous: boolean;
  authorIds: readonly string[];
  /** The author who started the run, unless Plandock did. */
  starterId: string | null;
  /** Everyone whose role lets them approve here today. */
  approverIds: readonly string[];
  approvals: readonly Approval[];
  objections: readonly Objection[];
  now: Date;
}>;

export type Tally = Readonly<{
  required: number;
  counted: number;
  /** How many people could give one that counts. */
  possible: number;
  approvals: readonly Readonly<{ userId: string; email: string; /** Why it does not count. */ void?: string }>[];
  objections: readonly Objection[];
}>;

const requiredBy = ({ rule, destroys, isDangerous }: Ballot): number =>
  Math.max(rule.approvals, destroys ? rule.destructiveApprovals : 1, isDangerous ? rule.dangerApprovals : 1);

const isListed = ({ rule }: Ballot, userId: string): boolean =>
  rule.approverIds.length === 0 || rule.approverIds.includes(userId);

/** How many of the required approvals no one outside this group could give. */
function placesFor(ballot: Ballot, group: readonly string[]): number {
  if (ballot.rule.authorsMayApprove) return Infinity;
  return requiredBy(ballot) - ballot.approverIds.filter((id) => isListed(ballot, id) && !group.includes(id)).length;
}

/** Why this person's approval would not count, given how many by authors count already. */
function whyNot(ballot: Ballot, userId: string, authorApprovals: number): string | undefined {
  if (!ballot.approverIds.includes(userId)) return "not an approver here";
  if (!isListed(ballot, userId)) return "not on this workspace's list of approvers";
  const noPlaceLeft = ballot.authorIds.includes(userId) && authorApprovals >= placesFor(ballot, ballot.authorIds);
  // A run's starter can make authors of everyone else, by building on their runs, and so comes last of all.
  const othersSuffice = userId === ballot.starterId && placesFor(ballot, [userId]) <= 0;
  return noPlaceLeft || othersSuffice ? "an author of this run" : undefined;
}

const authorsAmong = ({ authorIds }: Ballot, approvals: Tally["approvals"]): number =>
  approvals.filter((approval) => !approval.void && authorIds.includes(approval.userId)).length;

export function tally(ballot: Ballot): Tally {
  const { rule, digest, objections, now } = ballot;
  const approvals: Tally["approvals"][number][] = [];
  for (const { userId, email, ...given } of ballot.approvals) {
    const expired =
      rule.expiryHours !== null && now.getTime() - given.createdAt.getTime() >= rule.expiryHours * 3600_000;
    const reason =
      given.digest !== digest
        ? "for another plan"
        : expired
          ? "expired"
          : whyNot(ballot, userId, authorsAmong(ballot, approvals));
    approvals.push({ userId, email, void: reason });
  }
  return {
    required: requiredBy(ballot),
    counted: approvals.filter((approval) => !approval.void).length,
    possible: ballot.approverIds.filter((id) => isListed(ballot, id)).length,
    approvals,
    objections,
  };
}

/** A sentence, or undefined if this person's approval would count. */
export function whyCannotApprove(ballot: Ballot, userId: string): string | undefined {
  const others = tally(ballot).approvals.filter((approval) => approval.userId !== userId);
  const reason = whyNot(ballot, userId, authorsAmong(ballot, others));
  return reason && `You are ${reason}, so someone else must approve.`;
}

import { type Finding, POLICY } from "@/lib/review/findings/finding";

/** With no address, it covers all that the rule finds in a run. */
export type Exception = Readonly<{ rule: string; address: string | null }>;

export const isBlock = ({ code, severity }: Finding): boolean => code === POLICY && severity === "error";

/** A block's address covers each of its instances, in whichever instance of its modules. */
export function covers({ rule, address }: Exception, finding: Pick<Finding, "rule" | "address">): boolean {
  const block = finding.address.replace(/\[(\d+|"(\\.|[^"\\])*")\]/g, "");
  return rule === finding.rule && (address === null || address === finding.address || address === block);
}

/** The findings that stop a run. */
export const unexcepted = (findings: readonly Finding[], exceptions: readonly Exception[]): Finding[] =>
  findings.filter((finding) => isBlock(finding) && !exceptions.some((exception) => covers(exception, finding)));

export const blockedText = ({ rule, address, message, fix }: Finding): string =>
  `The rule ${rule} blocks ${address || "this run"}: ${message} ${fix}`;

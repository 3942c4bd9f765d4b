export type Move = Readonly<{ from: string; to: string }>;

export type Finding = Readonly<{
  /** `not-checked` is a warning that another check could not run; its message says which, and why. */
  code: string;
  severity: "error" | "danger" | "warning";
  /** An instance, or its block where the finding is about several. */
  address: string;
  message: string;
  location?: Readonly<{ file: string; line: number }>;
  /** A sentence, or for `rename` the `moved` blocks themselves. */
  fix: string;
  /** For `rename` and `index-shift`: the moves that would keep the objects. */
  moves?: readonly Move[];
}>;

/** Approving such a plan takes an explicit acknowledgement. */
export const erasesData = (findings: readonly Finding[]): boolean => findings.some(({ code }) => code === "data-loss");

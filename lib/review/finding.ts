export type Finding = Readonly<{
  code: string;
  severity: "error" | "danger" | "warning";
  address: string;
  message: string;
  location?: Readonly<{ file: string; line: number }>;
  fix: string;
}>;

/** Approving such a plan takes an explicit acknowledgement. */
export const erasesData = (findings: readonly Finding[]): boolean => findings.some(({ code }) => code === "data-loss");

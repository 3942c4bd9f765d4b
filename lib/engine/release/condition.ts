export type Condition = Readonly<{
  /** "running" includes being healthy, where there is a healthcheck. */
  status: "starting" | "running" | "restarting" | "unhealthy" | "ended" | "missing";
  /** Completes a sentence about the object: "ended with exit code 1". */
  phrase: string;
  /** Differs after each restart. */
  startedAt?: string;
  /** How long it may take to begin running steadily. */
  patienceSeconds: number;
  /** It runs, but was restarted moments ago. */
  isShaky?: boolean;
  imageId?: string;
}>;

import type { Transaction } from "@/lib/server/database/client";

/** Does one short write of a clean-up. It throws once the clean-up must stop, as when an admin has turned retention off. */
export type Step = <Result>(work: (tx: Transaction) => Promise<Result>) => Promise<Result>;

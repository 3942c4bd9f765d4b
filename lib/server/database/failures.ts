type Failure = Readonly<{ code?: string; message?: string }> | undefined;

const OUTAGE_CODES = /^(P100[128]|P1017|P2037|ECONNREFUSED|ECONNRESET|ETIMEDOUT|SQLITE_(FULL|IOERR.*))$/;
/** Prisma has no code of its own for these, and passes on the driver's words. */
const OUTAGE_WORDS =
  /disk is full|disk I\/O error|No space left|Connection terminated|terminating connection|the database system is|\.s\.PGSQL\./;

export const isOutage = (error: unknown): boolean =>
  OUTAGE_CODES.test((error as Failure)?.code ?? "") || OUTAGE_WORDS.test((error as Failure)?.message ?? "");

/** PostgreSQL's integers have 32 bits, and it refuses even to compare one with a larger number. */
export const isOutOfRange = (error: unknown): boolean => (error as Failure)?.code === "P2020";

import { type Logger, pino } from "pino";
import { singleton } from "./singleton";

/** One JSON object a line, on standard error. `openData` sets the level, once it has checked the settings. */
export const log = singleton<Logger>("log", () =>
  pino(
    {
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      // An error's other fields can hold a query's values, or a connection's password.
      serializers: { err: ({ name, message, code, stack }: NodeJS.ErrnoException) => ({ name, message, code, stack }) },
    },
    process.stderr,
  ),
);

export const logError = (error: unknown): void =>
  log().error({ err: error instanceof Error ? error : new Error(String(error)) });

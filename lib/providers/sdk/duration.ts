import { parseDuration as parseSignedDuration } from "@/lib/language/functions/time";
import type { Complaint } from "./fields";
import { invalid } from "./validation";

/** A duration such as "1m30s", in nanoseconds; NaN if it is not one, or is negative. */
export const parseDuration = (text: string): number => (text.startsWith("-") ? NaN : Number(parseSignedDuration(text)));

export const validateDuration = (text: string): Complaint | undefined =>
  Number.isNaN(parseDuration(text)) ? invalid('The value must be a duration such as "30s" or "1m30s".') : undefined;

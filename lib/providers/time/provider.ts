import { setTimeout as wait } from "node:timers/promises";
import type { CallContext, Provider } from "@/lib/engine/provider";
import { parseDuration } from "@/lib/providers/sdk/duration";
import { type Complaint, computed, optional } from "@/lib/providers/sdk/fields";
import { UNKNOWN } from "@/lib/providers/sdk/plain";
import { defineProvider } from "@/lib/providers/sdk/provider";
import { defineResource } from "@/lib/providers/sdk/resource";
import { atLeast, badCombination, failCall, matching } from "@/lib/providers/sdk/validation";
import { t } from "@/lib/values/type";
import {
  momentFields,
  now,
  partsOf,
  shift,
  type Span,
  timestamp,
  triggers,
  unknownParts,
  validateTimestamp,
} from "./moment";

const failImport = (expected: string): never => failCall("Unexpected Format of ID", `The ID must be ${expected}.`);

const staticAt = (rfc3339: string) => ({ id: rfc3339, rfc3339, ...partsOf(rfc3339) });

const staticTime = defineResource({
  schema: { ...momentFields("rfc3339"), rfc3339: { ...timestamp, forcesReplacement: true } },
  plan(_client, { prior, planned, config }) {
    if (!prior) return typeof planned.rfc3339 === "string" ? { planned: staticAt(planned.rfc3339) } : undefined;
    const isTriggered = JSON.stringify(prior.triggers) !== JSON.stringify(planned.triggers);
    return isTriggered && !config.rfc3339 ? { planned: { rfc3339: UNKNOWN } } : undefined;
  },
  create: (_client, { rfc3339 = now() }) => staticAt(rfc3339),
  import: (_client, id) => (validateTimestamp(id) ? failImport("an RFC 3339 time") : staticAt(id)),
});

const units = ["years", "months", "days", "hours", "minutes", "seconds"] as const;

/** The arguments that start with a prefix, such as `offset_days`, as a span. Undefined while one is unknown. */
function spanOf(attributes: object, prefix: string): Span | undefined {
  const entries = units.map((unit) => [unit, Reflect.get(attributes, prefix + unit)]);
  return entries.some(([, amount]) => amount === UNKNOWN) ? undefined : Object.fromEntries(entries);
}

function requireSpan(config: object, prefix: string): Complaint | undefined {
  const isSet = Object.entries(config).some(([name, value]) => name.startsWith(prefix) && value !== undefined);
  return isSet ? undefined : badCombination(`Set at least one of the ${prefix}* arguments.`);
}

/** Reads an import ID of the form `TIME,YEARS,MONTHS,…`, in which an amount may be empty. */
function importSpan(id: string, prefix: string, count: number) {
  const [base, ...amounts] = id.split(",");
  if (validateTimestamp(base) || amounts.length !== count || !amounts.every((amount) => /^(-?\d+)?$/.test(amount))) {
    failImport(["TIME", ...units.slice(0, count)].join().toUpperCase());
  }
  const given = amounts.flatMap((amount, at) =>
    Number(amount) ? [[prefix + units[at], Number(amount)] as const] : [],
  );
  return { base, given: Object.fromEntries(given) };
}

function offsetFrom(base_rfc3339: string, span: Span = {}) {
  const rfc3339 = shift(base_rfc3339, span);
  return { id: base_rfc3339, base_rfc3339, rfc3339, ...partsOf(rfc3339) };
}

const amount = optional(t.number);

const offset = defineResource({
  schema: {
    ...momentFields("base_rfc3339"),
    base_rfc3339: timestamp,
    rfc3339: { ...computed(t.string), derivedFrom: ["base_rfc3339"] },
    offset_years: amount,
    offset_months: amount,
    offset_days: amount,
    offset_hours: amount,
    offset_minutes: amount,
    offset_seconds: amount,
  },
  validate: (config) => requireSpan(config, "offset_"),
  plan(_client, { prior, planned }) {
    if (!prior) return undefined;
    const [base, span] = [planned.base_rfc3339, spanOf(planned, "offset_")];
    const isKnown = typeof base === "string" && span;
    return { planned: isKnown ? offsetFrom(base, span) : { ...unknownParts, id: UNKNOWN, rfc3339: UNKNOWN } };
  },
  create: (_client, planned) => offsetFrom(planned.base_rfc3339 ?? now(), spanOf(planned, "offset_")),
  update: (_client, { planned }) => offsetFrom(planned.base_rfc3339!, spanOf(planned, "offset_")),
  import(_client, id) {
    const { base, given } = importSpan(id, "offset_", 6);
    return { ...given, ...offsetFrom(base, spanOf(given, "offset_")) };
  },
});

function rotation(rfc3339: string, span: Span = {}, fixed?: string) {
  const rotation_rfc3339 = fixed && !Object.values(span).some(Boolean) ? fixed : shift(rfc3339, span);
  return { id: rfc3339, rfc3339, rotation_rfc3339, ...partsOf(rotation_rfc3339) };
}

const period = { ...amount, validate: atLeast(1) };

const rotating = defineResource({
  schema: {
    ...momentFields("rfc3339", "rotation_rfc3339"),
    rfc3339: timestamp,
    rotation_rfc3339: { ...timestamp, derivedFrom: ["rfc3339"] },
    rotation_years: period,
    rotation_months: period,
    rotation_days: period,
    rotation_hours: period,
    rotation_minutes: period,
  },
  validate: (config) => requireSpan(config, "rotation_"),
  plan(_client, { prior, planned }) {
    if (!prior) return undefined;
    const [base, span, fixed] = [planned.rfc3339, spanOf(planned, "rotation_"), planned.rotation_rfc3339];
    const isKnown = typeof base === "string" && span && typeof fixed !== "symbol";
    return {
      planned: isKnown ? rotation(base, span, fixed) : { ...unknownParts, id: UNKNOWN, rotation_rfc3339: UNKNOWN },
    };
  },
  create: (_client, planned) =>
    rotation(planned.rfc3339 ?? now(), spanOf(planned, "rotation_"), planned.rotation_rfc3339),
  // Once its time has passed it counts as gone, so the next plan makes it anew.
  read: (_client, { rotation_rfc3339 }) => (Date.parse(rotation_rfc3339 ?? "") < Date.now() ? undefined : {}),
  update: (_client, { planned }) => rotation(planned.rfc3339!, spanOf(planned, "rotation_"), planned.rotation_rfc3339),
  import(_client, id) {
    const moments = id.split(",");
    if (moments.length === 2 && !moments.some(validateTimestamp)) return rotation(moments[0], {}, moments[1]);
    const { base, given } = importSpan(id, "rotation_", 5);
    return { ...given, ...rotation(base, spanOf(given, "rotation_")) };
  },
});

const validateDelay = matching(
  /^\d+(\.\d+)?(ms|s|m|h)$/,
  'a number and one of the units ms, s, m and h, such as "30s"',
);
const delay = { ...optional(t.string), validate: validateDelay };

const pause = (duration: string | undefined, { signal }: CallContext): Promise<void> =>
  wait(parseDuration(duration ?? "0") / 1e6, undefined, { signal }).catch(() =>
    failCall("Sleep interrupted", "The run was stopped before the time had passed."),
  );

const sleep = defineResource({
  schema: { id: computed(t.string), triggers, create_duration: delay, destroy_duration: delay },
  validate: ({ create_duration, destroy_duration }) =>
    create_duration || destroy_duration ? undefined : badCombination("Set create_duration, destroy_duration or both."),
  async create(_client, { create_duration }, context) {
    await pause(create_duration, context);
    return { id: now() };
  },
  delete: (_client, { destroy_duration }, context) => pause(destroy_duration, context),
  import(_client, id) {
    const delays = id.split(",");
    if (delays.length !== 2 || id === "," || delays.some((one) => one && validateDelay(one))) {
      failImport("CREATE_DURATION,DESTROY_DURATION, of which one may be empty");
    }
    return { id: now(), create_duration: delays[0] || undefined, destroy_duration: delays[1] || undefined };
  },
});

export const timeProvider = (): Provider =>
  defineProvider({
    version: "0.14.0",
    resources: { time_offset: offset, time_rotating: rotating, time_sleep: sleep, time_static: staticTime },
  });

import { remember } from "@/lib/collections/maps";
import { formatAddress } from "@/lib/config/addresses/address";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import { diffRows } from "@/lib/review/diff/rows";
import { secretMatcher } from "@/lib/secrets/matching";
import { redactor } from "@/lib/secrets/redact";
import type { Redacted } from "@/lib/secrets/redacted";
import { scrubber, SHORTEST_EMBEDDED } from "@/lib/secrets/scrubber";
import { concealWhere } from "@/lib/secrets/spread";
import { sensitiveTexts } from "@/lib/secrets/texts";
import { markSensitive, sensitive } from "@/lib/values/flags";
import type { Json } from "@/lib/values/json";
import { mapChildren } from "@/lib/values/parts";
import type { Value } from "@/lib/values/value";
import { readChanges } from "./changes";
import { declarationsOf } from "./declarations";
import type { Masked, MaskedPlan } from "./masked-plan";
import { noticesOf } from "./notices";
import { type PlanJson, priorResources } from "./plan-json";
import { isDeclaredSensitive, secretsOf, writtenTexts } from "./secrets";
import { readValue } from "./values";

/** Each search reads all that the changes show. */
const MOST_SEARCHES = 200;

const acts = ({ action, previousAddress, importId }: ResourceChange): boolean =>
  action !== "no-op" || !!previousAddress || importId !== undefined;

function textsOf(value: Redacted): string[] {
  if ("items" in value) return value.items.flatMap(textsOf);
  if ("entries" in value) return value.entries.flatMap(([name, entry]) => [name, ...textsOf(entry)]);
  return value.kind === "string" ? [value.text] : [];
}

/** Only the attributes that differ. Most of what providers report is no drift at all, but a null that has become empty. */
function whatDrifted(change: Masked<ResourceChange>): Masked<ResourceChange>[] {
  const { action, before, after } = change;
  if (action !== "update") return action === "delete" ? [change] : [];
  const rows = diffRows(before, after, { featured: [] }).filter(({ folded }) => !folded);
  const names = new Set(rows.map(({ path }) => path.match(/^[\w-]*/)![0]));
  const only = (side: Redacted): Redacted =>
    "entries" in side ? { ...side, entries: side.entries.filter(([name]) => names.has(name)) } : side;
  return names.size > 0 ? [{ ...change, before: only(before), after: only(after) }] : [];
}

/** A plan has what was typed after -var as text, whatever the variable's type. */
function asTyped(value: Json, byDefault: Json | undefined): Json {
  const isPlain =
    typeof value === "string" && typeof byDefault !== "string" && /^(true|false|0|-?[1-9]\d{0,5})$/.test(value);
  return isPlain ? JSON.parse(value) : value;
}

/** Flags every string as a secret but those that may stay. */
function veiled(value: Value, mayStay: (text: string) => boolean): Value {
  if (value.kind === "string") return value.value === "" || mayStay(value.value) ? value : sensitive(value);
  return mapChildren(value, (child) => veiled(child, mayStay));
}

/**
 * A plan's changes with their secrets masked. Variables, data and unchanged objects may hold secrets that nothing flags,
 * so of their strings only those stay that the changes show anyway. `secrets` are to be taken out of its source.
 */
export function maskPlan(plan: PlanJson, key: Uint8Array): { masked: MaskedPlan; secrets: ReadonlySet<string> } {
  const { changes, drift, outputs, results, leftOut } = readChanges(plan);
  const secrets = secretsOf(plan, [...changes, ...drift, ...results]);
  const [matches, written, redactFlagged] = [secretMatcher(secrets), writtenTexts(plan), redactor(key).value];
  const scrub = scrubber(secrets.filter(({ length }) => length >= SHORTEST_EMBEDDED));
  const redact = (value: Value, nearby?: ReadonlySet<string>): Redacted =>
    redactFlagged(concealWhere(value, (text) => nearby?.has(text) || matches(text, written.has(text))));

  function mask<Change extends Pick<ResourceChange, "before" | "after">>(change: Change): Masked<Change> {
    const nearby = new Set([change.before, change.after].flatMap(sensitiveTexts));
    return { ...change, before: redact(change.before, nearby), after: redact(change.after, nearby) };
  }
  const maskActing = ({ importId, ...change }: ResourceChange): Masked<ResourceChange> =>
    importId === undefined
      ? mask(change)
      : mask({ ...change, importId: scrub(importId), before: markSensitive(change.before, [["env"]]) });
  const acting = new Map(changes.filter(acts).map((change) => [change, maskActing(change)]));
  const [maskedDrift, maskedOutputs] = [drift.map(mask).flatMap(whatDrifted), outputs.map(mask)];

  const shown = new Set([
    ...[...acting.values(), ...maskedDrift, ...maskedOutputs].flatMap(({ before, after }) =>
      [before, after].flatMap(textsOf),
    ),
    ...changes.flatMap(({ address }) => [address.key, ...address.module.map(({ key }) => key)].map(String)),
  ]);
  const allShown = [...shown].join("\0");
  const searched = new Map<string, boolean>();
  const isPartOfShown = (text: string): boolean =>
    shown.has(text) || remember(searched, text, () => searched.size < MOST_SEARCHES && allShown.includes(text));
  const veil = (value: Value): Redacted => redact(veiled(value, (text) => shown.has(text)));
  function veilIdle(change: ResourceChange): Masked<ResourceChange> {
    const after = veil(change.after);
    return { ...change, before: after, after };
  }

  const root = plan.configuration?.root_module;
  const sensitiveNames = Object.keys(plan.variables).filter((name) => isDeclaredSensitive(plan, name));
  // OpenTofu does not say whether a plan can be applied. One that only refreshes has drift, and lists no change.
  const onlyRefreshes = plan.applyable ?? (changes.length === 0 && drift.length > 0);
  const masked: MaskedPlan = {
    timestamp: plan.timestamp ?? new Date().toISOString(),
    applyable:
      onlyRefreshes ||
      acting.size > 0 ||
      plan.action_invocations.length > 0 ||
      outputs.some(({ action }) => action !== "no-op"),
    changes: changes.map((change) => acting.get(change) ?? veilIdle(change)),
    drift: maskedDrift,
    outputs: maskedOutputs,
    variables: Object.entries(plan.variables).map(([name, { value }]) => [
      name,
      redact(
        veiled(
          readValue(asTyped(value, root?.variables[name]?.default), null, [sensitiveNames.includes(name)]),
          isPartOfShown,
        ),
      ),
    ]),
    sensitiveNames,
    results: results.map(({ address, after }) => [formatAddress(address), veil(after)]),
    declarations: root ? declarationsOf(root) : [],
    leftOut: leftOut.map(veilIdle),
    dependencies: priorResources(plan).map(({ address, depends_on }) => [address, depends_on]),
    diagnostics: noticesOf(plan, leftOut).map((notice) => ({ ...notice, detail: scrub(notice.detail) })),
  };
  const flagged = [...changes, ...outputs].flatMap(({ before, after }) => [before, after].flatMap(sensitiveTexts));
  return { masked, secrets: new Set([...secrets, ...flagged]) };
}

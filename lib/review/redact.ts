import { createHmac } from "node:crypto";
import { groupBy } from "@/lib/config/ordering";
import type { Plan } from "@/lib/engine/types";
import { isConcealed, markSensitive, sensitivePaths } from "@/lib/values/flags";
import { fromJson } from "@/lib/values/json";
import { formatNumber } from "@/lib/values/number";
import { valueAt } from "@/lib/values/path";
import { t } from "@/lib/values/type";
import { children, type Value } from "@/lib/values/value";
import { remember } from "./memo";
import { type Redacted, SECRET_TEXT } from "./redacted";

/** Shorter secrets are masked only where they are a whole value, or they would hide half of every plan. */
const SHORTEST_EMBEDDED_SECRET = 8;
const SHORTEST_WHOLE_SECRET = 4;
const FEW_SECRETS = 32;

export type Redactor = Readonly<{
  /** `alongside` is a value shown next to this one: what is secret there is secret here. */
  value(value: Value, alongside?: Value): Redacted;
  text(text: string): string;
}>;

const secretText = (value: Value): string | undefined =>
  value.kind === "string" ? value.value : value.kind === "number" ? formatNumber(value.value) : undefined;

/** The strings and numbers inside a value that are flagged sensitive. */
export function secretsIn(value: Value, inherited = false): string[] {
  const sensitive = inherited || value.sensitive === true;
  const text = secretText(value);
  if (text !== undefined) return sensitive ? [text] : [];
  return children(value).flatMap((child) => secretsIn(child, sensitive));
}

/** The name in `NAME=value`. Base64 padding is not taken for one. */
const envName = (text = ""): string | undefined => text.match(/^([A-Za-z_][\w.-]*)=(?!=*$)/)?.[1];

function plain(value: Value, redactChild: (child: Value, name?: string) => Redacted): Redacted {
  switch (value.kind) {
    case "null":
    case "unknown":
      return { kind: value.kind };
    case "number":
      return { kind: "number", text: formatNumber(value.value) };
    case "string":
    case "bool":
      return { kind: value.kind, text: String(value.value) };
    case "map":
    case "object":
      return {
        kind: value.kind,
        entries: Array.from(value.entries, ([name, child]) => [name, redactChild(child, name)]),
      };
    default:
      return { kind: value.kind === "set" ? "set" : "list", items: value.items.map((item) => redactChild(item)) };
  }
}

const revealed = (value: Value): Redacted => plain(value, revealed);

/** Gives a function for the secrets that a text holds, longest first. With many, it looks up each place in the text. */
function finderOf(secrets: readonly string[]): (text: string) => string[] {
  const startOf = (text: string, at = 0): string => text.slice(at, at + SHORTEST_EMBEDDED_SECRET);
  const byStart = groupBy(secrets, (secret) => startOf(secret));
  return (text) => {
    const found = secrets.length > FEW_SECRETS ? [] : secrets.filter((secret) => text.includes(secret));
    for (let at = 0; secrets.length > FEW_SECRETS && at + SHORTEST_EMBEDDED_SECRET <= text.length; at++)
      for (const secret of byStart.get(startOf(text, at)) ?? []) if (text.startsWith(secret, at)) found.push(secret);
    return found.sort((a, b) => b.length - a.length);
  };
}

/** Masks what is flagged sensitive, and also the given secrets wherever they turn up without a flag. */
export function redactor(key: Uint8Array, secrets: Iterable<string>): Redactor {
  const whole = new Set([...secrets].filter(({ length }) => length >= SHORTEST_WHOLE_SECRET));
  const secretsWithin = finderOf([...whole].filter(({ length }) => length >= SHORTEST_EMBEDDED_SECRET));
  const hash = (value: Value): string =>
    createHmac("sha256", key)
      .update(JSON.stringify(revealed(value)))
      .digest("base64url");
  const isSecret = (text: string): boolean => whole.has(text) || secretsWithin(text).length > 0;

  // Every object repeats the same attribute names.
  const masks = new Map<string, string>();
  const text = (text: string): string =>
    remember(masks, text, () =>
      secretsWithin(text).reduce((masked, secret) => masked.replaceAll(secret, SECRET_TEXT), text),
    );

  function value(root: Value, alongside?: Value): Redacted {
    const nearby = new Set(alongside ? secretsIn(alongside) : []);

    function redact(value: Value, name?: string): Redacted {
      if (name === "env" && "items" in value)
        return plain(value, (entry) => redactEnvEntry(isConcealed(value) ? { ...entry, sensitive: true } : entry));
      if (value.kind === "null" || value.kind === "unknown") return { kind: value.kind };
      const written = secretText(value);
      const secret = isConcealed(value) || (written !== undefined && (nearby.has(written) || isSecret(written)));
      if (secret) return { kind: "secret", hash: hash(value) };
      const redacted = plain(value, redact);
      return "entries" in redacted
        ? { ...redacted, entries: redacted.entries.map(([key, entry]) => [text(key), entry]) }
        : redacted;
    }

    function redactEnvEntry(entry: Value): Redacted {
      const redacted = redact(entry);
      if (entry.kind !== "string") return redacted;
      const name = envName(entry.value);
      if (redacted.kind === "secret") return name && !isSecret(name) ? { ...redacted, name } : redacted;
      return name && whole.has(entry.value.slice(name.length + 1))
        ? { kind: "secret", hash: hash(entry), name }
        : redacted;
    }

    return redact(root);
  }

  return { value, text };
}

const LOGS = ["container_logs", "logs_list_string"];
const REPEATS = [
  ["tags", "tags_all"],
  ["labels", "effective_labels"],
  ["labels", "terraform_labels"],
];

/** Flags what Terraform leaves bare and a viewer must not see: a container's log, and an attribute that repeats another, as `tags_all` does. */
export function withUnflaggedSecrets(type: string, resource: Value): Value {
  if (type.startsWith("docker_"))
    return markSensitive(
      resource,
      LOGS.map((name) => [name]),
    );
  const repeats = type === "terraform_data" ? [["input", "output"]] : REPEATS;
  const paths = repeats.flatMap(([original, copy]) => {
    const value = valueAt(resource, [original]);
    return value ? sensitivePaths(value).map((path) => [copy, ...path]) : [];
  });
  return markSensitive(resource, paths);
}

/** The string attributes at any depth that bear a flag of their own. One on all of a block may be for any part of it. */
function nestedSecrets(value: Value, isAttribute = false): string[] {
  if (value.kind === "string") return isAttribute ? secretsIn(value) : [];
  return children(value).flatMap((child) => nestedSecrets(child, "entries" in value));
}

/** The secrets that others may repeat with no flag: a whole attribute, such as a random password, a log, and all that `input` holds. */
export function secretAttributes(type: string, resource: Value): string[] {
  const flagged = withUnflaggedSecrets(type, resource);
  const attributes = "entries" in flagged ? [...flagged.entries] : [];
  return attributes.flatMap(([name, value]) =>
    name === "input" || LOGS.includes(name) ? secretsIn(value) : nestedSecrets(value, true),
  );
}

export const secretsOfPlan = ({ variables, changes, priorState }: Plan): string[] => [
  ...[...variables.values()].flatMap((value) => secretsIn(value)),
  ...changes.flatMap(({ address, before, after }) =>
    [before, after].flatMap((side) => secretAttributes(address.type, side)),
  ),
  // A data source that is read while planning is in the state, and has no change.
  ...[...priorState.records.values()]
    .filter(({ address }) => address.type === "docker_logs")
    .flatMap(({ address, attributes }) => secretAttributes(address.type, fromJson(attributes, t.dynamic))),
];

import { createHmac } from "node:crypto";
import { isConcealed, withFlags } from "@/lib/values/flags";
import { formatNumber } from "@/lib/values/number";
import type { Value } from "@/lib/values/value";
import type { Redacted } from "./redacted";
import { keepConcealed } from "./spread";

export type Redactor = Readonly<{
  /** `alongside` is another edition of the value that is shown with it: what is concealed there is concealed here. */
  value(value: Value, alongside?: Value): Redacted;
}>;

/** The name in `NAME=value`. What does not look like one, or ends in base64's padding, may be part of a secret. */
const envName = (text: string): string | undefined =>
  text.match(/^([A-Z_][A-Z\d_]*|[A-Za-z_][A-Za-z_.-]*)=(?!=*$)/)?.[1];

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

/** Replaces what is concealed with a keyed hash. Only flags count: no text is ever matched. */
export function redactor(key: Uint8Array): Redactor {
  const hash = (value: Value): string =>
    createHmac("sha256", key)
      .update(JSON.stringify(revealed(value)))
      .digest("base64url");

  function redact(value: Value, name?: string): Redacted {
    if (name === "env" && "items" in value) return plain(value, (entry) => redactEnvEntry(withFlags(entry, value)));
    if (value.kind === "null" || value.kind === "unknown") return { kind: value.kind };
    return isConcealed(value) ? { kind: "secret", hash: hash(value) } : plain(value, redact);
  }

  function redactEnvEntry(entry: Value): Redacted {
    const [redacted, name] = [redact(entry), entry.kind === "string" && envName(entry.value)];
    return redacted.kind === "secret" && name ? { ...redacted, name } : redacted;
  }

  return { value: (value, alongside) => redact(keepConcealed(value, alongside)) };
}

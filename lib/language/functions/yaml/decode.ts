import type { Scalar } from "yaml";
import { checkLimit } from "@/lib/hcl/limits";
import { failFunction, failQuoting } from "@/lib/language/functions/define";
import { decodeBase64 } from "@/lib/language/functions/encodings";
import { library } from "@/lib/language/functions/libraries";
import { formatTimestamp, parseTimestamp } from "@/lib/language/functions/time";
import { checkSize } from "@/lib/language/size";
import { tryConvert } from "@/lib/values/convert";
import { parseNumber, rounded } from "@/lib/values/number";
import { t } from "@/lib/values/type";
import { bool, nullOf, number, object, string, tuple, type Value } from "@/lib/values/value";

const TAG = /^tag:yaml\.org,2002:(map|seq|str|binary|int|float|bool|null|timestamp)$/;

/** The library reads the structure. What plain words mean is Terraform's own mix of YAML 1.1 and 1.2. */
export function decodeYaml(source: string): Value {
  const yaml = library("yaml");
  const documents = yaml.parseAllDocuments(source, { schema: "failsafe", uniqueKeys: false, resolveKnownTags: false });
  if (documents.length !== 1) failFunction("the text must hold exactly one YAML document");
  const [{ errors, contents }] = documents;
  if (errors.length > 0) failQuoting(errors[0].message.split(":\n")[0]);
  const anchors = new Map<string, Value>();

  function decode(node: unknown, depth: number): Value {
    checkLimit("nesting", depth);
    if (yaml.isAlias(node))
      return anchors.get(node.source) ?? failQuoting(`the anchor "${node.source}" is not complete before its use`);
    if (!yaml.isScalar(node) && !yaml.isCollection(node)) return nullOf();
    if (node.tag && !TAG.test(node.tag)) failQuoting(`the tag ${node.tag} is not supported`);
    const value = yaml.isScalar(node)
      ? scalar(node)
      : yaml.isSeq(node)
        ? tuple(node.items.map((item) => decode(item, depth + 1)))
        : object(node.items.flatMap(({ key, value: item }) => entries(key, item, depth + 1)));
    checkSize(value);
    if (node.anchor) anchors.set(node.anchor, value);
    return value;
  }

  function entries(keyNode: unknown, valueNode: unknown, depth: number): (readonly [string, Value])[] {
    const key = tryConvert(decode(keyNode, depth), t.string);
    const value = decode(valueNode, depth);
    if (key?.kind !== "string") failFunction("a key must be a string, a number or a bool");
    if (key.value !== "<<") return [[key.value, value]];
    return "entries" in value ? [...value.entries] : failFunction('only one mapping can be merged with "<<"');
  }

  return decode(contents, 0);
}

function scalar({ source = "", tag, type }: Scalar): Value {
  const name = tag?.replace(TAG, "$1");
  if (name === undefined) return type === "PLAIN" ? plain(source) : string(source);
  if (name === "binary") decodeBase64(source);
  if (name === "str" || name === "binary" || type !== "PLAIN") return string(source);
  const kinds = new Map([
    ["int", "number"],
    ["float", "number"],
    ["bool", "bool"],
    ["null", "null"],
    ["timestamp", "string"],
  ]);
  const value = plain(source);
  return value.kind === kinds.get(name) ? value : failQuoting(`the tag !!${name} does not fit its value`);
}

function plain(text: string): Value {
  if (/^(~|null|Null|NULL|)$/.test(text)) return nullOf();
  if (/^(y|Y|yes|Yes|YES|on|On|ON|true|True|TRUE)$/.test(text)) return bool(true);
  if (/^(n|N|no|No|NO|off|Off|OFF|false|False|FALSE)$/.test(text)) return bool(false);
  if (/^\.(nan|NaN|NAN)$/.test(text)) failFunction("NaN is not a number that Terraform has");
  if (/^[+-]?\.(inf|Inf|INF)$/.test(text)) return number(text.startsWith("-") ? -Infinity : Infinity);
  if (/^0(o[0-7]+|x[\da-fA-F]+)$/.test(text)) return number(rounded(BigInt(text), 0));
  if (/^[+-]?(\.\d+|\d+(\.\d*)?)([eE][+-]?\d+)?$/.test(text)) return number(parseNumber(text)!);
  return string(timestamp(text) ?? text);
}

function timestamp(text: string): string | undefined {
  const match = /^(\d{4})-(\d\d?)-(\d\d?)(?:([Tt ])(\d\d?):(\d\d?):(\d\d?)(?:\.\d+)?(Z|[+-]\d\d:\d\d)?)?$/.exec(text);
  if (!match) return undefined;
  const [, year, month, day, separator = " ", hour = "", minute = "", second = "", zone] = match;
  if ((separator === " ") !== (zone === undefined)) return undefined;
  const padded = (parts: readonly string[]): string[] => parts.map((part) => part.padStart(2, "0"));
  const parsed = parseTimestamp(
    `${padded([year, month, day]).join("-")}T${padded([hour, minute, second]).join(":")}${zone ?? "Z"}`,
  );
  return parsed && formatTimestamp(parsed);
}

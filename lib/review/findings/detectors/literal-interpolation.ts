import { groupBy } from "@/lib/collections/maps";
import { blockAddress, resourceName } from "@/lib/config/addresses/address";
import type { LazyEvaluator } from "@/lib/engine/walk/lazy-evaluator";
import type { Span } from "@/lib/hcl/source";
import {
  type Context,
  type Detection,
  type Detector,
  type Leaf,
  leavesOf,
  writes,
  writtenLeaves,
} from "@/lib/review/findings/detector";

const BRACES = /#\{[^{}\n]{1,200}\}/g;
const REFERENCE = /(?<![\w.@$-])(data\.)?[A-Za-z_][\w-]*\.[A-Za-z_][\w-]*/g;
const BUILT_IN = [
  "count.index",
  "each.key",
  "each.value",
  "path.module",
  "path.root",
  "path.cwd",
  "terraform.workspace",
];

type Typo = Readonly<{ text: string; shown: string; at: string }>;

/** A text can come through any module, so a name from any of them counts. */
const declaredNames = ({ changes, source }: Context): Set<string> =>
  new Set([
    ...BUILT_IN,
    ...changes.flatMap(({ address }) => [resourceName(address), ...address.module.map(({ name }) => `module.${name}`)]),
    ...Array.from(source?.graph.values() ?? [], ({ name }) => name).filter((name) => !name.startsWith("output.")),
  ]);

function typosIn(
  { mention, source }: Context,
  declared: ReadonlySet<string>,
  { text: whole, value, names }: Leaf,
): Typo[] {
  return (whole.match(BRACES) ?? []).flatMap((text) => {
    const name = text
      .match(REFERENCE)
      ?.find((name) => declared.has(name) || (!source && /^(var|local|data)\./.test(name)));
    return name ? { text, shown: mention(value) === whole ? text : `#{${name}}`, at: names[0] } : [];
  });
}

/** Where it was typed: in the block if it is there, or else in any file. */
function findText(source: LazyEvaluator, block: string, text: string): Span | undefined {
  const node = source.graph.get(block);
  const own =
    node?.kind === "resource" ? [node.resource.body.span] : node?.kind === "output" ? [node.output.value.span] : [];
  const files = source.inputs.configuration.sources.map((file) => ({ file, start: 0, end: file.text.length }));
  for (const { file, start, end } of [...own, ...files]) {
    const at = file.text.slice(start, end).indexOf(text);
    if (at >= 0) return { file, start: start + at, end: start + at + text.length };
  }
}

export const literalInterpolation: Detector = {
  code: "literal-interpolation",
  severity: "warning",
  inspect(context) {
    const { changes, outputs = [], source } = context;
    const declared = declaredNames(context);
    const typosOf = (leaves: readonly Leaf[]): Typo[] => leaves.flatMap((leaf) => typosIn(context, declared, leaf));
    const detection = (block: string, about: Detection["about"], { text, shown, at }: Typo): Detection => ({
      about,
      at: (source && findText(source, block, text)) ?? at,
      message: `"${shown}" is plain text, and goes out just as it is written. It looks like a slip for "$${shown.slice(1)}".`,
      fix: "Write ${ in place of #{.",
    });

    const found = changes
      .filter(writes)
      .flatMap((change) =>
        typosOf(writtenLeaves(change)).map((typo) => ({ block: blockAddress(change.address), change, typo })),
      );
    return [
      ...Array.from(groupBy(found, ({ block, typo }) => `${block} ${typo.text}`).values(), (alike) =>
        detection(alike[0].block, [...new Set(alike.map(({ change }) => change))], alike[0].typo),
      ),
      ...outputs
        .filter(({ action }) => action !== "no-op")
        .flatMap(({ name, after }) =>
          typosOf(leavesOf(after))
            .slice(0, 1)
            // An output that only repeats a resource's value is the same slip.
            .filter(({ shown }) => !found.some(({ typo }) => typo.shown === shown))
            .map((typo) => detection(`output.${name}`, `output.${name}`, typo)),
        ),
    ];
  },
};

import { posix } from "node:path";
import { formatPattern, patternOf } from "@/lib/config/addresses/pattern";
import type { FileSet } from "@/lib/config/load/file-kinds";
import type { Block } from "@/lib/hcl/ast";
import { unlessInvalid } from "@/lib/hcl/diagnostic";
import { parseFile } from "@/lib/hcl/parser";
import { asTraversal } from "@/lib/language/traversals";
import { decode } from "@/lib/secrets/source/masking";
import type { Run } from "@/lib/server/database/generated/client";
import { readFiles } from "@/lib/server/uploads/manifest";

function targetOf({ type, body }: Block): string {
  const to = type === "import" ? body.attributes.get("to") : undefined;
  const traversal = to && asTraversal(to.value);
  return traversal ? formatPattern(patternOf(traversal)) : "";
}

/** Those of a run's root files that import to one of the `addresses`, without these blocks. An address can have only one. */
export async function withoutImportsTo({ uploadId, root }: Run, addresses: readonly string[]): Promise<FileSet> {
  if (addresses.length === 0) return new Map();
  const files = await readFiles(uploadId, (path) => posix.dirname(path) === root && /\.(tf|tofu)$/.test(path));
  return new Map(
    [...files].flatMap(([path, file]) => {
      const source = decode(path, file.content);
      const old = unlessInvalid(() => parseFile(source).blocks.filter((block) => addresses.includes(targetOf(block))));
      if (!old?.length) return [];
      const text = old.reduceRight(
        (rest, { span }) => rest.slice(0, span.start) + rest.slice(span.end).trimStart(),
        source.text,
      );
      return [[path, { content: Buffer.from(text), mode: file.mode }] as const];
    }),
  );
}

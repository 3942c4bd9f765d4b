import { blockAddress } from "@/lib/config/address";
import type { ResourceChange } from "@/lib/engine/changes";
import { recordKey } from "@/lib/state/state";
import type { Check } from "./checks/check";
import { dataLoss } from "./checks/data-loss";
import { exposure } from "./checks/exposure";
import type { Finding } from "./finding";
import type { GraphNode } from "./graph";
import type { Redactor } from "./redact";

const checks: readonly Check[] = [dataLoss, exposure];

export function findProblems(
  changes: readonly ResourceChange[],
  graph: readonly GraphNode[],
  redact: Redactor,
): Finding[] {
  const locations = new Map(
    graph.map(({ id, location }) => [id, location && { file: location.file, line: location.line }]),
  );
  return checks.flatMap(({ code, severity, inspect }) =>
    changes.flatMap((change) =>
      inspect(change).map(({ message, fix }) => ({
        code,
        severity,
        address: recordKey(change),
        message: redact.text(message),
        location: locations.get(blockAddress(change.address)),
        fix,
      })),
    ),
  );
}

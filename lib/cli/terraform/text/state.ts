import { type Inspected, inspectRecords, sortedRecords } from "@/lib/cli/terraform/resources";
import { formatModule } from "@/lib/config/addresses/address";
import { recordKey, type State } from "@/lib/state/state";
import { diffBlock } from "./block-diff";
import { diffValues } from "./diff";
import { draw } from "./draw";
import { sortedOutputs } from "./outputs";
import { blockHeader } from "./plan";

const layout = { depth: 0, hasMarks: false, showsUnchanged: true };

export function formatResource({ record, value, schema }: Inspected): string {
  const body = draw(diffBlock({ before: value, after: value, forcing: [] }, schema), layout);
  const name = recordKey({ address: record.address });
  const status = record.deposed ? ` (deposed object ${record.deposed})` : record.tainted ? " (tainted)" : "";
  return `# ${name}:${status}\n${blockHeader(record.address)} ${body}`;
}

export async function formatState(state: State): Promise<string> {
  if (state.records.size === 0 && state.outputs.size === 0)
    return "The state file is empty. No resources are represented.";
  const resources = await inspectRecords(sortedRecords(state));
  const modules = resources.map(({ record }) => formatModule(record.address.module));
  const blocks = resources.map(
    (resource, at) => (at > 0 && modules[at] !== modules[at - 1] ? "\n" : "") + formatResource(resource),
  );
  const outputs = sortedOutputs(state).map(
    ([name, value]) =>
      `${name} = ${draw(diffValues({ before: value, after: value, forcing: [] }, value.type), layout)}`,
  );
  return blocks.join("\n\n") + (outputs.length > 0 ? `\n\n\nOutputs:\n\n${outputs.join("\n")}` : "");
}

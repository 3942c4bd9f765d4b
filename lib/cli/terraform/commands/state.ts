import { print, write } from "@/lib/cli/terminal";
import { abort } from "@/lib/cli/terraform/abort";
import type { Command, Flags } from "@/lib/cli/terraform/flags";
import { noState, statePath } from "@/lib/cli/terraform/folder/state-file";
import { currentState } from "@/lib/cli/terraform/folder/store";
import { inspectRecords, sortedRecords } from "@/lib/cli/terraform/resources";
import { formatResource } from "@/lib/cli/terraform/text/state";
import { covers, formatAddress, parseAddress, parsePattern } from "@/lib/config/addresses/address";
import { writeStateFile } from "@/lib/state/file";
import type { State } from "@/lib/state/state";
import { isJsonObject } from "@/lib/values/json";

const existingState = async (flags: Flags): Promise<State> => (await currentState(flags)) ?? noState(statePath(flags));

export const list: Command = {
  operands: "[ADDRESS...]",
  flags: ["state", "id"],
  async run(flags, addresses) {
    const all = sortedRecords(await existingState(flags));
    const matches = addresses.flatMap((text) => {
      const pattern = parsePattern(text);
      const found = all.filter(({ address }) => covers(pattern, address));
      return found.length > 0
        ? found
        : abort("Unknown resource", `The state has no ${text}. If it is new, apply first.`);
    });
    const id = flags.text("id");
    const records = (addresses.length > 0 ? matches : all).filter(
      ({ attributes }) => !id || (isJsonObject(attributes) && attributes.id === id),
    );
    for (const name of new Set(records.map(({ address }) => formatAddress(address)))) print(name);
  },
};

export const show: Command = {
  operands: "ADDRESS",
  flags: ["state"],
  async run(flags, [text]) {
    const record = (await existingState(flags)).records.get(formatAddress(parseAddress(text)));
    if (!record)
      abort("No instance found for the given address!", 'Name one instance, as "plandock state list" prints it.');
    const [resource] = await inspectRecords([record]);
    print(formatResource(resource));
  },
};

export const pull: Command = {
  flags: [],
  async run(flags) {
    const state = await currentState(flags);
    if (state) write(writeStateFile(state));
  },
};

import { paint, print } from "@/lib/cli/terminal";
import type { Command } from "@/lib/cli/terraform/flags";
import { folderEnvironment } from "@/lib/cli/terraform/folder/environment";
import { storeFlags } from "@/lib/cli/terraform/folder/store";
import { withView } from "@/lib/cli/terraform/view";
import { formatAddress, parseAddress } from "@/lib/config/addresses/address";
import { fail } from "@/lib/hcl/diagnostic";
import { makePlan, storeOf } from "./plan";

export const importObject: Command = {
  operands: "ADDRESS ID",
  flags: [...storeFlags, "var", "var-file", "input", "parallelism"],
  run: (flags, [typed, id]) =>
    withView(flags, async (view) => {
      const address = parseAddress(typed);
      const key = formatAddress(address);
      const environment = folderEnvironment(flags);
      const store = storeOf(flags, environment);
      const options = { mode: "refresh-only", refresh: false, targets: [key], excludes: [], replaces: [] } as const;
      return store.locked(async () => {
        print(paint("bold", `${key}: Importing from ID ${JSON.stringify(id)}...`));
        const { plan } = await makePlan({ flags, environment, store, view }, { options, imports: [{ address, id }] });
        const record =
          plan.priorState.records.get(key) ??
          fail(
            undefined,
            "Import target does not exist",
            `The configuration has no ${key}. Write its resource block first.`,
          );
        const { state } = store;
        store.save({ ...state, serial: state.serial + 1, records: new Map(state.records).set(key, record) });
        print(paint("green", `\nImport successful!\n\n${key} is now in state, and this configuration manages it.\n`));
        return 0;
      });
    }),
};

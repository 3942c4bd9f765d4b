import { paint, print } from "@/lib/cli/terminal";
import type { Command } from "@/lib/cli/terraform/flags";
import { folderEnvironment, stopPlugins } from "@/lib/cli/terraform/folder/environment";
import { storeFlags } from "@/lib/cli/terraform/folder/store";
import { interruptible } from "@/lib/cli/terraform/interrupts";
import { withView } from "@/lib/cli/terraform/view";
import { formatAddress, parseAddress } from "@/lib/config/addresses/address";
import type { Environment } from "@/lib/engine/environment";
import { plan as planChanges } from "@/lib/engine/plan/plan";
import type { Plan } from "@/lib/engine/types";
import { fail, warning } from "@/lib/hcl/diagnostic";
import type { State } from "@/lib/state/state";
import { withFlags } from "@/lib/values/flags";
import { withoutUnknowns } from "@/lib/values/unknowns";
import { makePlan, storeOf } from "./plan";

/** The state with its outputs worked out, and the data sources that they may read. Undefined if that fails. */
async function withOutputs(
  environment: Environment,
  state: State,
  { variables, options }: Plan,
): Promise<State | undefined> {
  const { plan } = await interruptible((signal) =>
    planChanges({ ...environment, signal }, { state, variables, options: { ...options, targets: [] } }),
  );
  await stopPlugins();
  if (!plan) return undefined;
  // As in Terraform, what depends on an object that is not in state yet is null.
  const outputs = plan.outputs
    .filter(({ after }) => after.kind !== "null")
    .map(({ name, after }) => [name, withFlags(withoutUnknowns(after), after)] as const);
  const read = [...plan.priorState.records].filter(([, { address }]) => address.mode === "data");
  return { ...state, records: new Map([...state.records, ...read]), outputs: new Map(outputs) };
}

const staleOutputs = warning(
  undefined,
  "Outputs were not updated",
  'The rest of the configuration cannot be evaluated yet. "plandock plan" shows why, and the next apply updates them.',
);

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
        const imported = { ...state, serial: state.serial + 1, records: new Map(state.records).set(key, record) };
        const hasOutputs = environment.configuration.root.outputs.size > 0;
        const finished = hasOutputs ? await withOutputs(environment, imported, plan) : imported;
        store.save(finished ?? imported);
        if (!finished) view.diagnostics([staleOutputs]);
        print(paint("green", `\nImport successful!\n\n${key} is now in state, and this configuration manages it.\n`));
        return 0;
      });
    }),
};

import { print } from "@/lib/cli/terminal";
import type { Command } from "@/lib/cli/terraform/flags";
import { moveRecords } from "@/lib/state/move";
import { editRecords } from "./state-edit";

export const move: Command = {
  operands: "SOURCE DESTINATION",
  flags: ["state", "backup", "lock", "lock-timeout", "dry-run"],
  async run(flags, [source, target]) {
    await editRecords(flags, ({ records }) => moveRecords([...records.values()], source, target));
    const names = `${JSON.stringify(source)} to ${JSON.stringify(target)}`;
    print(flags.isOn("dry-run") ? `Would move ${names}` : `Move ${names}\nSuccessfully moved 1 object(s).`);
  },
};

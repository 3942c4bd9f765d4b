import { print } from "@/lib/cli/terminal";
import type { Command } from "@/lib/cli/terraform/flags";
import { terraformVersion } from "@/lib/cli/terraform/release";
import { platform } from "@/lib/providers/plugin/install/package";
import { version as ownVersion } from "@/package.json";

export const version: Command = {
  flags: ["json"],
  async run(flags) {
    if (!flags.isOn("json"))
      return print(`Plandock v${ownVersion}\nfollows Terraform v${terraformVersion}\non ${platform}`);
    const { readLocks } = await import("@/lib/cli/terraform/folder/lock-file");
    const versions = { plandock_version: ownVersion, terraform_version: terraformVersion };
    print(
      JSON.stringify(
        {
          ...versions,
          platform,
          provider_selections: Object.fromEntries(readLocks().map(({ address, version }) => [address, version])),
          terraform_outdated: false,
        },
        null,
        2,
      ),
    );
  },
};

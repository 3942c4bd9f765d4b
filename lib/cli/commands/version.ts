import type { Command } from "@/lib/cli/flags";
import { terraformVersion } from "@/lib/cli/release";
import { print } from "@/lib/cli/terminal";
import { version as ownVersion } from "@/package.json";

export const version: Command = {
  flags: ["json"],
  async run(flags) {
    const platform = `${process.platform.replace("win32", "windows")}_${process.arch.replace("x64", "amd64")}`;
    if (!flags.isOn("json"))
      return print(`Plandock v${ownVersion}\nfollows Terraform v${terraformVersion}\non ${platform}`);
    const versions = { plandock_version: ownVersion, terraform_version: terraformVersion };
    print(JSON.stringify({ ...versions, platform, provider_selections: {}, terraform_outdated: false }, null, 2));
  },
};

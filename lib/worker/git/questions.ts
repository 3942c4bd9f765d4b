// What the form that connects a workspace asks of a worker.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { refuse } from "@/lib/server/errors";
import { parseGitUrl } from "@/lib/server/git/url";
import type { Questions } from "@/lib/server/queue/questions";
import { testForge } from "@/lib/worker/forges/follow";
import { listRefs, withClone } from "./clone";
import { inPrivateFolder, runProgram } from "./program";
import { selectEntries } from "./selection";

const NAMED_BRANCHES = 5;
const KEY_TYPES = ["ssh-ed25519", "ecdsa-sha2-nistp256", "ecdsa-sha2-nistp384", "ecdsa-sha2-nistp521", "ssh-rsa"];

export const gitAnswers: Pick<Questions, "hostKeys" | "deployKey" | "testBranch" | "testForge"> = {
  hostKeys: (url) =>
    inPrivateFolder(async (folder) => {
      const { host, port = "22" } = parseGitUrl(url)!;
      const args = ["-T", "10", "-t", "ed25519,ecdsa,rsa", "-p", port, "--", host.replace(/[[\]]/g, "")];
      const { output } = await runProgram("ssh-keyscan", args, { folder });
      const offered = Array.from(String(output).matchAll(/^[^#\s]+ (\S+ [\w+/=]+)$/gm), ([, key]) => key);
      const keys = KEY_TYPES.flatMap((type) => offered.filter((key) => key.startsWith(`${type} `)));
      return keys.length > 0 ? keys : refuse("unavailable", `No SSH server answers at ${host} on port ${port}.`);
    }),

  deployKey: () =>
    inPrivateFolder(async (folder) => {
      await runProgram("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-C", "plandock", "-f", "key"], { folder });
      const read = (name: string): Promise<string> => readFile(join(folder, name), "utf8");
      return { privateKey: await read("key"), publicKey: (await read("key.pub")).trim() };
    }),

  async testBranch({ remote, branch: given, selection }) {
    const { refs, head } = await listRefs(remote, given ? { only: "heads" } : {});
    const names = [...refs.keys()].flatMap((ref) => /^refs\/heads\/(.+)/.exec(ref)?.[1] ?? []);
    if (names.length === 0) refuse("invalid", "The repository has no commits yet. Push a branch first.");
    const branch = given || head?.replace("refs/heads/", "");
    if (!branch || !names.includes(branch)) {
      const has = `${names.slice(0, NAMED_BRANCHES).join(", ")}${names.length > NAMED_BRANCHES ? " and more" : ""}`;
      refuse("invalid", `The repository has no ${given ? `branch ${given}` : "default branch"}. It has ${has}.`);
    }
    await withClone(remote, { refs: [`refs/heads/${branch}`] }, (clone) =>
      selectEntries(clone, clone.commits[0], selection),
    );
    return branch;
  },

  testForge,
};

import { expect, onTestFinished, test } from "vitest";
import { propose } from "./propose";
import { startForge } from "./testing/mock";

const commit = "c".repeat(40);
const proposal = {
  ...{ base: { branch: "main", commit }, branch: "plandock/a", title: "Title", message: "Message", body: "Body" },
  files: [{ path: "app/main.tf", content: "bmV3", oldBlob: "def" }],
};

test.each([
  [
    "github",
    [
      { ref: "refs/heads/plandock/a", sha: commit },
      { branch: "plandock/a", path: "app/main.tf", content: "bmV3", sha: "def", message: "Message" },
      { base: "main", head: "plandock/a", title: "Title", body: "Body" },
    ],
  ],
  [
    "gitlab",
    [
      {
        branch: "plandock/a",
        start_sha: commit,
        commit_message: "Message",
        actions: [{ action: "update", file_path: "app/main.tf", content: "bmV3", encoding: "base64" }],
      },
      { source_branch: "plandock/a", target_branch: "main", title: "Title", description: "Body" },
    ],
  ],
])("%s gets a branch, a commit and a pull request, or says why not", async (kind, writes) => {
  const forge = await startForge(kind);
  onTestFinished(forge.stop);
  const access = { forge: kind, address: forge.url, project: "team/app", token: forge.token };
  expect([await propose({ access, proposal }).catch(String), forge.faults]).toEqual([7, []]);
  expect(forge.writes).toMatchObject(writes);
  forge.intercept = () => [403];
  await expect(propose({ access, proposal })).rejects.toThrow("does not let the token do that");
});

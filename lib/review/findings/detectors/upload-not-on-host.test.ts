import { expect, test } from "vitest";
import { memoryFiles } from "@/lib/language/files";
import { created, replaced, said } from "@/lib/review/findings/testing";
import { uploadNotOnHost } from "./upload-not-on-host";

const root = "envs/prod";
const upload = memoryFiles(
  new Map(["envs/prod/main.tf", "envs/site/index.html"].map((path) => [path, { content: Buffer.from(""), mode: 0 }])),
  { root, cwd: "/workspace" },
);
const mounting = (path) => `{ volumes = [{ host_path = "${path}" }] }`;

test.each([
  ["/workspace", true],
  ["/workspace/html", true],
  ["/workspace/../site", true],
  ["/workspace-data", false],
  ["/srv/site", false],
  ["/", false],
])("on the server, is %s in the upload? %s", async (path, isInUpload) => {
  const changes = [created("docker_container.a", mounting(path))];
  expect((await said(uploadNotOnHost, changes, { upload, root })) !== "").toBe(isInUpload);
  expect(await said(uploadNotOnHost, changes)).toBe("");
});

test("a mount that the container has had all along is not news", async () => {
  expect(
    await said(uploadNotOnHost, [replaced("docker_container.a", mounting("/workspace/html"))], { upload, root }),
  ).toBe("");
});

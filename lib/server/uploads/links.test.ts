import { beforeAll, expect, test } from "vitest";
import { memoryFiles } from "@/lib/language/files";
import { authorize } from "@/lib/server/access/authorize";
import { fileSet, newWorkspace, person, withDatabase } from "@/lib/server/testing";
import { readUpload } from "./manifest";
import { readSource } from "./sources";
import { createUpload, describeUpload, editUpload } from "./uploads";

withDatabase();

const sent = fileSet({
  "prod/main.tf": 'variable "key" { default = "hunter2" }\nmodule "db" {\n source = "./db"\n password = var.key\n}',
  "prod/db": { link: "../shared" },
  "prod/versions.tf": { link: "db/versions.tf" },
  "prod/secret.tfvars": 'key = "hunter2"',
  "prod/notes.tpl": { link: "secret.tfvars" },
  "prod/main.txt": { link: "main.tf" },
  "prod/app/Dockerfile": "",
  "prod/app/own": { link: import.meta.filename },
  "prod/app/above": { link: "../../.." },
  "prod/app/loop": { link: "loop" },
  "shared/main.tf": 'variable "password" { sensitive = true }',
  "shared/versions.tf": "terraform {}",
});

let grant, upload;
beforeAll(async () => {
  const admin = await person("admin");
  grant = await authorize(admin, "workspace.plan", { workspace: await newWorkspace(admin) });
  upload = await createUpload(grant, sent);
});

test("an upload is stored with its links", async () => {
  expect(await readUpload(upload.id)).toEqual(sent);
  expect((await describeUpload(upload)).roots).toContain("prod");
});

test("a configuration reads through links, and never past the upload", () => {
  const files = memoryFiles(sent, { root: "prod", cwd: "/workspace" });
  expect(String(files.read("versions.tf"))).toBe("terraform {}");
  expect(files.list("db")).toEqual(["main.tf", "versions.tf"]);
  expect(files.entry("db")).toEqual({ kind: "link", target: "../shared" });
  expect(files.entry("db/main.tf")).toMatchObject({ kind: "file" });
  for (const path of ["app/own", "app/above", "app/above/prod/main.tf", "app/loop"]) {
    expect(files.stat(path)).toBeUndefined();
    expect(() => files.read(path)).toThrow("There is no file");
  }
});

test("a link shows its file, but bares no secret", async () => {
  const source = (path) => readSource(grant, upload.id, path);
  expect(await source("prod/versions.tf")).toEqual({ text: "terraform {}" });
  expect(await source("prod/db/versions.tf")).toEqual({ text: "terraform {}" });
  expect(await source("prod/main.tf")).toEqual({ text: expect.not.stringContaining("hunter2") });
  expect(await source("prod/notes.tpl")).toEqual({ withheld: "This is a link to secret.tfvars." });
  expect(await source("prod/main.txt")).toEqual({ withheld: "This is a link to main.tf." });
});

test("an edit keeps the links, and one made through a link changes the file behind it", async () => {
  const edited = await editUpload(grant, upload.id, fileSet({ "prod/versions.tf": "# new" }), ["prod/app/loop"]);
  const expected = new Map([...sent, ...fileSet({ "shared/versions.tf": "# new" })]);
  expected.delete("prod/app/loop");
  expect(await readUpload(edited.id)).toEqual(expected);
});

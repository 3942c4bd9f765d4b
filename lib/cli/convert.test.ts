import { cpSync, readdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { expect, test } from "vitest";
import { enterFolder, plandock } from "./testing";

test("writes a configuration that is valid and formatted", async () => {
  const project = resolve("e2e/compose/projects/keys");
  cpSync(project, enterFolder(), { recursive: true });
  renameSync("dot.env", ".env");
  expect(await plandock("convert -out=.")).toMatchObject({ code: 0, stderr: "" });
  expect(await plandock("validate")).toMatchObject({ code: 0, stderr: "" });
  expect(await plandock("fmt -check")).toMatchObject({ code: 0 });
  expect(statSync("terraform.tfvars").mode & 0o777).toBe(0o600);
});

test("names what it leaves out, and overwrites nothing", async () => {
  enterFolder({ "compose.yaml": "services:\n  web:\n    image: nginx\n    uts: host\n", "old/other.tf": "# mine" });
  expect((await plandock("convert -out=new")).stdout).toContain("compose.yaml:4: Not carried over: services.web.uts");
  expect(await plandock("convert -out=new")).toMatchObject({ code: 1, stderr: expect.stringContaining("main.tf") });
  expect(await plandock("convert -out=old")).toMatchObject({ code: 1 });
  expect([readdirSync("old"), readFileSync("old/other.tf", "utf8")]).toEqual([["other.tf"], "# mine"]);
});

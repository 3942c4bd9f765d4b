import { expect, test } from "vitest";
import { Project } from "@/lib/engine/testing";

/** Its `terraform_data` pass for objects that run. The fake provider has no release calls, as a plugin has none. */
function projectWith(text) {
  const project = new Project({ "main.tf": text });
  const { providers } = project.environment;
  const look = async () => ({ status: "running", phrase: "runs", patienceSeconds: 1 });
  project.extras.providers = async (source) => {
    const provider = await providers(source);
    return provider.release ? { ...provider, release: { ...provider.release, look } } : provider;
  };
  return project;
}

const box = (label, name = label) => `resource "fake_box" "${label}" { name = "${name}" }\n`;
const app = (version) => `resource "terraform_data" "app" { triggers_replace = ${version} }\n`;

test("an undo takes back the move and the forgetting of a plugin's objects, and names the changes that stay", async () => {
  const project = projectWith(app(1) + box("a") + box("forgotten") + box("deleted"));
  await project.apply();
  project.texts["main.tf"] = `${app(2)}${box("b", "a")}${box("added")}
    moved {
      from = fake_box.a
      to   = fake_box.b
    }
    removed {
      from = fake_box.forgotten
      lifecycle { destroy = false }
    }`;
  const { plan } = await project.plan();
  const { undone, state } = await project.applyPlan(plan, { watch: { milliseconds: 0, decision: () => "undo" } });
  expect([...state.records.keys()].sort()).toEqual([
    "fake_box.a",
    "fake_box.added",
    "fake_box.forgotten",
    "terraform_data.app",
  ]);
  expect(undone.objects.map(({ key, outcome }) => `${key} ${outcome}`)).toEqual([
    "fake_box.added kept",
    "fake_box.deleted gone",
    "terraform_data.app restored",
  ]);
});

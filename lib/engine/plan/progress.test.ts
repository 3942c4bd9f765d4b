import { expect, onTestFinished, test } from "vitest";
import { errorsOf, Project } from "@/lib/engine/testing";
import { adjustLimits } from "@/lib/hcl/limits";

const block = (name, needs) =>
  `resource "terraform_data" "${name}" {\n depends_on = [${needs.map((need) => `terraform_data.${need}`)}]\n}\n`;

test("the limit on dependencies counts one that is reached in two ways once", async () => {
  // These have 0, 1, 1, 3 and 4.
  const needs = { top: [], left: ["top"], right: ["top"], bottom: ["left", "right"], last: ["bottom"] };
  const project = new Project({
    "main.tf": Object.entries(needs)
      .map((entry) => block(...entry))
      .join(""),
  });
  onTestFinished(() => adjustLimits({ PLANDOCK_MAX_DEPENDENCIES: 10_000_000 }));
  adjustLimits({ PLANDOCK_MAX_DEPENDENCIES: 9 });
  expect(errorsOf((await project.plan()).diagnostics)).toEqual([]);
  adjustLimits({ PLANDOCK_MAX_DEPENDENCIES: 8 });
  expect(errorsOf((await project.plan()).diagnostics)).toEqual([expect.stringContaining("Limit exceeded")]);
});

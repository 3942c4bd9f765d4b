import { expect, test } from "vitest";
import { enterFolder, plandock, stateFile } from "@/lib/cli/testing";

const password = (rest = "") => `ephemeral "random_password" "p" {\n length = 20\n ${rest}\n}\n`;
const RESULT = "ephemeral.random_password.p.result";
const data = (rest) => `resource "terraform_data" "a" {\n ${rest}\n}\n`;

// The summaries are those of Terraform 1.15.5, which finds fault with the trigger only in a plan.
test.each([
  [password("lifecycle { prevent_destroy = true }"), "Invalid ephemeral resource lifecycle argument"],
  [password('provisioner "local-exec" { command = 1 }'), "Unsupported block type"],
  [password() + password(), 'Duplicate ephemeral "random_password" configuration'],
  ['ephemeral "random_password" "2b" { length = 1 }', "Invalid ephemeral resource name"],
  ['ephemeral "random_pet" "p" {}', "Invalid ephemeral resource"],
  ['ephemeral "random_password" "p" {}', "Missing required argument"],
  ["locals { a = ephemeral.a.b.c }", "Reference to undeclared resource"],
  [`${password()}locals { a = ephemeral.random_password.p.nope }`, "Unsupported attribute"],
  [password() + data(`input = [upper(${RESULT})]`), "Invalid use of ephemeral value"],
  [password("count = 2") + data("count = length(ephemeral.random_password.p)"), "Invalid count argument"],
  [`${password()}output "o" { value = ephemeral.random_password.p.length }`, "Ephemeral value not allowed"],
  [
    password() + data("lifecycle { replace_triggered_by = [ephemeral.random_password.p] }"),
    "Invalid replace_triggered_by expression",
  ],
])("%#: is refused", async (main, summary) => {
  enterFolder({ "main.tf": main });
  const { diagnostics } = JSON.parse((await plandock("validate -json")).stdout);
  expect(diagnostics.map((found) => found.summary)).toEqual([summary]);
});

test("the built-in random provider's are opened as asked, and their conditions are checked", async () => {
  const holds = (condition) => `lifecycle {\n postcondition {\n condition = ${condition}\n error_message = "No."\n}\n}`;
  enterFolder({
    "main.tf": `variable "wanted" { default = 8 }
${password(`count = 2\n upper = false\n special = false\n ${holds('can(regex("^[a-z0-9]{20}$", self.result))')}`)}
ephemeral "random_bytes" "b" {\n length = 4\n ${holds("length(self.hex) == var.wanted")}\n}
${data("input = ephemeralasnull(ephemeral.random_password.p[1].length)")}`,
  });
  const { code, stdout } = await plandock("apply -auto-approve");
  expect(code).toBe(0);
  expect(stdout.match(/ephemeral\.random_password\.p\[1\]: (Opening|Closing)\.\.\./g)).toHaveLength(4);
  expect(stateFile().resources.map(({ type }) => type)).toEqual(["terraform_data"]);
  expect((await plandock("plan -var wanted=9")).stderr).toContain("Resource postcondition failed");
});

import { expect, test } from "vitest";
import { enterFolder, plandock } from "@/lib/cli/testing";

test.each([
  ["", "**", ["main.tf", "samples/a.tfstate"]],
  ["-state=states/prod.json", "**", ["main.tf", "samples/a.tfstate"]],
  ["", "*.tfstate", ["terraform.tfstate"]],
])("after applies with %j, fileset(%j) has %j", async (flag, pattern, expected) => {
  enterFolder({
    "main.tf": `resource "terraform_data" "a" { input = timestamp() }\noutput "all" { value = fileset(".", "${pattern}") }`,
    "samples/a.tfstate": "",
  });
  for (const line of ["apply -auto-approve", "apply -auto-approve", "plan -out=next", "apply -auto-approve"])
    expect(await plandock(`${line} ${flag}`)).toMatchObject({ code: 0 });
  expect(JSON.parse((await plandock(`output -json ${flag} all`)).stdout)).toEqual(expected);
});

import { expect, test } from "vitest";
import { readRunFields } from "./run-form";

const read = (query) => readRunFields(new URLSearchParams(query));

test.each([
  ["", { message: "", variables: [], options: { mode: "normal", refresh: true } }],
  [
    "var=a=b=c&var=d=",
    {
      variables: [
        { name: "a", text: "b=c" },
        { name: "d", text: "" },
      ],
    },
  ],
  ["var-file=a.tfvars&root=prod&commit=abcdef0", { varFiles: ["a.tfvars"], root: "prod", commit: "abcdef0" }],
  ["target=a.b&target=a.c&replace=a.b", { options: { targets: ["a.b", "a.c"], replaces: ["a.b"] } }],
  ["destroy=true&refresh=false&exclude=a.b", { options: { mode: "destroy", refresh: false, excludes: ["a.b"] } }],
  ["destroy=false&refresh-only=true", { options: { mode: "refresh-only" } }],
])("%j is read", (query, expected) => expect(read(query)).toMatchObject(expected));

test.each([
  ["targets=a.b", "no field named targets"],
  ["__proto__=1", "no field named __proto__"],
  ["files=main.tf", "needs a file name"],
  ["message=a&message=b", "only once"],
  ["var=hunter2", /^Write each var as NAME=VALUE\.$/],
  ["destroy=yes", "destroy"],
  ["destroy=true&refresh-only=true", "Choose either"],
  ["refresh-only=true&refresh=false", "nothing to do"],
  ["commit=main", "hexadecimal"],
])("%j is refused", (query, message) => expect(() => read(query)).toThrow(message));

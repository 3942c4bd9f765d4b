import { expect, test } from "vitest";
import { formatMasked } from "./masked-text";

test("formatting keeps a secret default's placeholder", () =>
  expect(formatMasked("main.tf", 'variable "key" {\nsensitive=true\ndefault=(sensitive default of key)\n}\n')).toBe(
    'variable "key" {\n  sensitive = true\n  default   = (sensitive default of key)\n}\n',
  ));

import { parseAddress } from "@/lib/config/addresses/address";
import { parseExpression } from "@/lib/hcl/parser";
import { evaluate } from "@/lib/language/evaluate";
import { redactor } from "@/lib/secrets/redact";
import { t } from "@/lib/values/type";
import { unknown } from "@/lib/values/value";

/** HCL, in which `later` is not yet known. */
export const valueOf = (text) =>
  evaluate(parseExpression({ name: "test", text }), {
    variables: new Map([["later", unknown(t.string)]]),
    phase: "plan",
  });

export const redact = redactor(Buffer.from("key"));

export const changeOf = (address, action, before, after, rest = {}) => ({
  address: parseAddress(address),
  action,
  before: valueOf(before),
  after: valueOf(after),
  replacePaths: [],
  configured: [],
  ...rest,
});

import { expect, test } from "vitest";
import { decodeValue } from "@/lib/values/encoding";
import { withFlags } from "@/lib/values/flags";
import { t } from "@/lib/values/type";
import { nullOf, object, string, unknown } from "@/lib/values/value";
import { journalledConfig } from "./ledger";

test("a journal has no ephemeral value, and does not take an ephemeral host for the default one", () => {
  const ephemeral = (text) => withFlags(string(text), { ephemeral: true });
  const login = (password) => object({ username: string("ci"), password });
  const journalled = journalledConfig(object({ host: ephemeral("tcp://prod"), login: login(ephemeral("hunter2")) }));
  expect(decodeValue(journalled)).toEqual(object({ host: unknown(t.string), login: login(nullOf(t.string)) }));
});

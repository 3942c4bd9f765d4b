import { inspect } from "node:util";
import { expect, test } from "vitest";
import { transport } from "./transport";

test("a request's debug text holds nothing of the connection, such as its key", async () => {
  const options = await transport({ host: "tcp://docker.test:2376", tls: { key: "the client's key" } });
  expect(inspect(options, { showHidden: true, depth: null })).not.toContain("the client's key");
});

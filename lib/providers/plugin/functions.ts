import { type FunctionCalls, ProviderError, type Signature } from "@/lib/engine/provider";
import { FunctionError } from "@/lib/language/functions/define";
import { pluginBug } from "./answers";
import { pack, unpack } from "./packing";
import type { Pool } from "./pool";
import type { PluginProcess } from "./process";

/** Undefined for a plugin that has none. Any of its processes will do, configured or not. */
export function pluginFunctions(signatures: Record<string, Signature>, pool: Pool): FunctionCalls | undefined {
  if (Object.keys(signatures).length === 0) return undefined;
  let send: Awaited<ReturnType<PluginProcess["blocking"]>>;
  return {
    signatures,
    start: async () => void (send = await (await pool.any()).blocking()),
    call(name, given) {
      const { parameters, returns } = signatures[name];
      const args = given.map((value, at) => pack(value, parameters[Math.min(at, parameters.length - 1)].type));
      const { value, refusal } = send("callFunction", { name, args });
      if (refusal)
        throw new FunctionError(refusal.text, given.length > 0 ? (refusal.argument ?? undefined) : undefined);
      try {
        return unpack(value, returns);
      } catch (thrown) {
        const what = `The result of ${name}() does not fit its type: ${(thrown as Error).message}`;
        throw new ProviderError([pluginBug("Provider function returned an invalid result", what)]);
      }
    },
  };
}

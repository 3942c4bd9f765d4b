import { type CallContext, type EphemeralCalls, type Problem, ProviderError } from "@/lib/engine/provider";
import { type BlockSchema, blockType } from "@/lib/engine/schema/schema";
import { isKnown } from "@/lib/values/compare";
import type { Value } from "@/lib/values/value";
import { objectOf, pluginBug } from "./answers";
import { pack } from "./packing";
import { unfaithfulPath } from "./plan-check";
import type { Answer, Method } from "./protocol";

type Calls = Readonly<{
  check(method: Method, request: object): Promise<Problem[]>;
  ask(method: Method, request: object, context: CallContext): Promise<Answer>;
}>;

const renewalOf = ({ renewAt }: Answer): Date | undefined =>
  renewAt ? new Date(Number(String(renewAt.seconds)) * 1000 + renewAt.nanos / 1e6) : undefined;

function checkedResult(schema: BlockSchema, config: Value, answer: Answer): Value {
  const value = objectOf(schema, answer)?.value;
  const path = value && unfaithfulPath(schema, { config, planned: value });
  if (value && !path && isKnown(value)) return value;
  const what = path ? `What it gave for "${path[0]}" is not what is configured` : "It gave no known object";
  throw new ProviderError([pluginBug("Provider produced invalid ephemeral resource instance", what)]);
}

export function pluginEphemerals(schemas: Record<string, BlockSchema>, { check, ask }: Calls): EphemeralCalls {
  const requestOf = (type: string, config: Value): object => ({ type, config: pack(config, blockType(schemas[type])) });
  return {
    schemas,
    validate: (type, config) => check("checkEphemeral", requestOf(type, config)),
    async open(type, config, context) {
      const answer = await ask("open", requestOf(type, config), context);
      const held = { type, private: answer.private };
      async function renew(later: CallContext): Promise<Date | undefined> {
        const renewed = await ask("renew", held, later);
        if (renewed.private?.length) held.private = renewed.private;
        return renewalOf(renewed);
      }
      const close = async (later: CallContext): Promise<void> => void (await ask("close", held, later));
      try {
        return { value: checkedResult(schemas[type], config, answer), renewAt: renewalOf(answer), renew, close };
      } catch (thrown) {
        await close(context).catch(() => {});
        throw thrown;
      }
    },
  };
}

import type { State } from "@/lib/state/state";
import { showValue } from "@/lib/values/describe";
import { containsSensitive } from "@/lib/values/flags";
import { compareStrings } from "@/lib/values/text";
import type { Value } from "@/lib/values/value";

export const sortedOutputs = ({ outputs }: State): [string, Value][] =>
  [...outputs].sort(([one], [other]) => compareStrings(one, other));

export const formatOutputs = (state: State): string =>
  sortedOutputs(state)
    .map(([name, value]) => `${name} = ${containsSensitive(value) ? "<sensitive>" : showValue(value)}`)
    .join("\n");

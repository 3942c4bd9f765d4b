import { isKnown } from "@/lib/values/compare";
import { ConversionError, convert } from "@/lib/values/convert";
import {
  deepFlags,
  hasFlags,
  joinFlags,
  NO_FLAGS,
  ownFlags,
  withFlags,
  withoutFlags,
  withoutOwnFlags,
} from "@/lib/values/flags";
import type { Num } from "@/lib/values/number";
import { type Type, t } from "@/lib/values/type";
import {
  type Flags,
  type Mapping,
  type Sequence,
  type Value,
  bool,
  list,
  number,
  string,
  unknown,
} from "@/lib/values/value";
import { type Context, within } from "@/lib/language/context";
import { notNull, withUnknownParts } from "@/lib/language/unknowns";

export type TerraformFunction = Readonly<{
  parameters: readonly string[];
  /** The last parameter takes any number of arguments. */
  variadic: boolean;
  call(args: readonly Value[], context: Context): Value;
}>;

/** The message is a clause. One that `quotesInput` is withheld when an argument is concealed. */
export class FunctionError extends Error {
  constructor(
    message: string,
    readonly argument?: number,
    readonly quotesInput = false,
  ) {
    super(message);
  }
}

/** With an argument's position, Terraform's "Invalid function argument"; without, its "Error in function call". */
export function failFunction(reason: string, argument?: number): never {
  throw new FunctionError(reason, argument);
}

/** As `failFunction`, for a reason that repeats some of the input. */
export function failQuoting(reason: string, argument?: number): never {
  throw new FunctionError(reason, argument, true);
}

/** Refuses with the message of whatever a library throws. */
export function orFail<T>(run: () => T, argument?: number): T {
  try {
    return run();
  } catch (problem) {
    failQuoting((problem as Error).message.split("\n")[0].replace(/[.:]$/, ""), argument);
  }
}

export type Parameter<Plain> = Readonly<{
  type: Type;
  nullable?: boolean;
  variadic?: boolean;
  /** Runs even when the argument is unknown, unless its type is too. */
  check?(type: Type, position: number): void;
  read(value: Value, position: number): Plain;
}>;

type Declared = Type | Parameter<unknown>;
type PlainByKind = {
  string: string;
  number: Num;
  bool: boolean;
  list: Sequence;
  set: Sequence;
  tuple: Sequence;
  map: Mapping;
  object: Mapping;
  dynamic: Value;
};
type Plain<D> = D extends Parameter<infer P> ? P : D extends Type ? PlainByKind[D["kind"]] : never;
type Arguments<Signature> = {
  [Name in keyof Signature]: Signature[Name] extends { variadic: true }
    ? Plain<Signature[Name]>[]
    : Plain<Signature[Name]>;
};
type Result = Value | string | Num | boolean | readonly string[];

function parameter<D extends Declared>(declared: D): Parameter<Plain<D>> {
  if ("read" in declared) return declared as Parameter<Plain<D>>;
  const read = (value: Value): unknown => (declared.kind !== "dynamic" && "value" in value ? value.value : value);
  return { type: declared, read } as Parameter<Plain<D>>;
}

export const rest = <D extends Declared>(declared: D): Parameter<Plain<D>> & { variadic: true } => ({
  ...parameter(declared),
  variadic: true,
});

type Options = Readonly<{
  /** The body runs only on wholly known arguments, unless it can deal with unknowns inside them, or with any. */
  unknowns?: "inside" | "any";
  /** Every flag in an argument goes to the result, unless those inside stay where they are, or the body sees to all. */
  flags?: "outer" | "manual";
  /** Whether an unknown result may turn out to be null. */
  nullable?: boolean;
}>;

/** Converts the arguments and deals with null, unknown and flags, so that the body sees plain values. */
export function fn<const Signature extends Record<string, Declared>>(
  signature: Signature,
  returns: Type | ((args: readonly Value[]) => Type),
  body: (args: Arguments<Signature>, context: Context) => Result,
  options: Options = {},
): TerraformFunction {
  const names = Object.keys(signature);
  const parameters: Parameter<unknown>[] = Object.values(signature).map(parameter);
  const at = (position: number): Parameter<unknown> => parameters[Math.min(position, names.length - 1)];
  const [flagsOf, strip] = options.flags === "outer" ? [ownFlags, withoutOwnFlags] : [deepFlags, withoutFlags];
  const addFlags = (joined: Flags, value: Value): Flags => joinFlags(joined, flagsOf(value));
  const isReady = options.unknowns === "inside" ? (value: Value): boolean => value.kind !== "unknown" : isKnown;

  function resultType(args: readonly Value[], context: Context): Type {
    const shells = options.unknowns === "inside" && args.map(withUnknownParts);
    if (shells && shells.every(isReady)) return run(shells, context).type;
    if (args.some(({ kind, type }) => kind === "unknown" && type.kind === "dynamic")) return t.dynamic;
    return typeof returns === "function" ? returns(args) : returns;
  }

  function run(args: readonly Value[], context: Context): Value {
    if (options.unknowns !== "any" && !args.every(isReady))
      return (options.nullable ? unknown : notNull)(resultType(args, context));
    const plain: Record<string, unknown> = {};
    parameters.forEach(({ variadic, read }, position) => {
      plain[names[position]] = variadic
        ? args.slice(position).map((value, offset) => read(value, position + offset))
        : read(args[position], position);
    });
    return toValue(body(plain as Arguments<Signature>, context));
  }

  return {
    parameters: names,
    variadic: parameters.at(-1)?.variadic === true,
    call(given, context) {
      const args = given.map((value, position) => admit(value, at(position), position));
      if (options.flags === "manual") return run(args, context);
      const flags = args.reduce(addFlags, NO_FLAGS);
      if (!hasFlags(flags)) return run(args, context);
      return withFlags(run(args.map(strip), within(context, flags)), flags);
    },
  };
}

export function admit(
  value: Value,
  { type, nullable, check }: Omit<Parameter<unknown>, "read">,
  position: number,
): Value {
  if (value.kind === "null" && !nullable) failFunction("it is null", position);
  if (value.type.kind !== "dynamic") check?.(value.type, position);
  return convertArgument(value, type, position);
}

export function convertArgument(value: Value, type: Type, position: number | undefined): Value {
  try {
    return convert(value, type);
  } catch (problem) {
    if (!(problem instanceof ConversionError)) throw problem;
    return problem.path.length > 0 ? failQuoting(problem.message, position) : failFunction(problem.message, position);
  }
}

function toValue(result: Result): Value {
  if (typeof result === "string") return string(result);
  if (typeof result === "boolean") return bool(result);
  if (typeof result === "number" || "mantissa" in result)
    return Number.isNaN(result) ? failFunction("the result is not a number") : number(result);
  return "kind" in result ? result : list(t.string, result.map(string));
}

import { z } from "zod";
import { currentActor } from "@/app/access";
import { authorize, type Grant, targetSchema, type Target } from "@/lib/server/access/authorize";
import type { Permission } from "@/lib/server/access/permissions";
import type { Run } from "@/lib/server/database/generated/client";
import { parseInput, type RefusalCode, toRefusal } from "@/lib/server/errors";

export type ActionResult<Data> = Readonly<{ data: Data } | { error: string; code: RefusalCode; field?: string }>;
export type Action<Input, Data = void> = (input: Input) => Promise<ActionResult<Data>>;

/** The input of an action that needs only its target. */
export const nothing = z.unknown();

async function attempt<Data>(work: () => Promise<Data>): Promise<ActionResult<Data>> {
  try {
    return { data: await work() };
  } catch (error) {
    const { code, message, field } = toRefusal(error);
    return { error: message, code, ...(field && { field }) };
  }
}

/** A server action: it authorises, then checks its input, then makes one service call. */
export function action<P extends Permission, Schema extends z.ZodType, Data>(
  permission: P,
  schema: Schema,
  run: (grant: Grant<P>, input: z.output<Schema>) => Promise<Data>,
): Action<Target<P> & z.input<Schema>, Data> {
  return (input) =>
    attempt(async () => {
      const grant = await authorize(await currentActor(), permission, parseInput(targetSchema, input) as Target<P>);
      return run(grant, parseInput(schema, input));
    });
}

const opened = z.object({ version: z.string("Reload the page, and try again.") });

/** The action of a settings form. Its grant holds the version that the form was opened with: see lib/server/editing.ts. */
export function settingsAction<P extends Permission, Schema extends z.ZodType, Data>(
  permission: P,
  schema: Schema,
  run: (grant: Grant<P>, input: z.output<Schema>) => Promise<Data>,
): Action<Target<P> & z.input<Schema> & z.input<typeof opened>, Data> {
  return (input) =>
    action(permission, schema, (grant, parsed) => run({ ...grant, ...parseInput(opened, input) }, parsed))(input);
}

/** An action that makes a run. The browser gets only the run's id. */
export function newRunAction<P extends Permission, Schema extends z.ZodType>(
  permission: P,
  schema: Schema,
  create: (grant: Grant<P>, input: z.output<Schema>) => Promise<Run>,
): Action<Target<P> & z.input<Schema>, Pick<Run, "id">> {
  return action(permission, schema, async (grant, input) => ({ id: (await create(grant, input)).id }));
}

/** For the few actions that come before signing in. */
export function publicAction<Schema extends z.ZodType, Data>(
  schema: Schema,
  run: (input: z.output<Schema>) => Promise<Data>,
): Action<z.input<Schema>, Data> {
  return (input) => attempt(() => run(parseInput(schema, input)));
}

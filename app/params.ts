import { z } from "zod";
import { type Page, pageSchema } from "@/lib/server/paging";

export type SearchParams = Readonly<{ searchParams: Promise<Record<string, string | string[] | undefined>> }>;
export type WorkspaceParams = SearchParams & Readonly<{ params: Promise<{ name: string }> }>;

/** A parameter given twice counts once. */
export async function textParams(
  searchParams: SearchParams["searchParams"],
): Promise<Record<string, string | undefined>> {
  return Object.fromEntries(
    Object.entries(await searchParams).map(([name, value]) => [name, Array.isArray(value) ? value[0] : value]),
  );
}

export const pageParam = async (searchParams: SearchParams["searchParams"]): Promise<Page> =>
  pageSchema.catch(1).parse((await searchParams).page);

const serialSchema = z.string().regex(/^\d+$/).transform(Number).pipe(z.int32());

/** The state versions that a parameter names. What is no number is passed over. */
export const serialsIn = (values: string | readonly string[] = []): number[] =>
  [values].flat().flatMap((value) => serialSchema.safeParse(value).data ?? []);

/** A database may refuse a NUL, and no address has one. */
export const addressIn = (value: string | null | undefined): string => value?.replaceAll("\0", "") ?? "";

/** Only a path of ours: browsers read `//host` and `/\host` as another site. */
export const ownPath = (path = ""): string => (/^\/(?![/\\])[^\s]*$/.test(path) ? path : "/");

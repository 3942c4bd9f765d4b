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

/** Only a path of ours: browsers read `//host` and `/\host` as another site. */
export const ownPath = (path = ""): string => (/^\/(?![/\\])[^\s]*$/.test(path) ? path : "/");

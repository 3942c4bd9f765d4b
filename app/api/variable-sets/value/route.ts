import { largeValue } from "@/app/api/large-value";
import { authorizeRequest, respond } from "@/app/api/respond";
import { sourceOfSets } from "@/lib/server/large-values/places";
import { pageSchema } from "@/lib/server/paging";
import { listSets } from "@/lib/server/variable-sets/sets";

/** The rest of a large value on a page of variable sets. It is no part of the public API. */
export const GET = (request: Request): Promise<Response> =>
  respond(async () => {
    const grant = await authorizeRequest(request, "server.settings", {});
    const page = pageSchema.catch(1).parse(new URL(request.url).searchParams.get("page"));
    const { rows } = await listSets(grant, page);
    return largeValue(request, { variables: rows.flatMap(({ variables }) => variables) }, sourceOfSets(page));
  });

import { respond } from "@/app/api/respond";
import { db } from "@/lib/server/database/client";

export const GET = (): Promise<Response> =>
  respond(async () => {
    await db().setting.count();
    return Response.json({ status: "ok" });
  });

import { respond } from "@/app/api/respond";
import { finishSingleSignOn } from "@/lib/server/accounts/single-sign-on";

/** The only one of Better Auth's routes that is served. */
export const GET = (request: Request): Promise<Response> => respond(() => finishSingleSignOn(request));

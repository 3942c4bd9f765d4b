import type { ReactNode } from "react";
import { plural } from "@/components/ui/plural";
import type { FetchedModule } from "@/lib/jobs/modules";
import type { RunDetails } from "@/lib/server/runs/details";

function Pin({ version, commit, checksum }: FetchedModule): ReactNode {
  return (
    <>
      {version && `${version}, `}
      {commit && "commit "}
      <span className="font-mono" title={commit ?? checksum}>
        {commit?.slice(0, 12) ?? checksum?.slice(0, "sha256:".length + 12)}
      </span>
    </>
  );
}

/** It starts open if a module is not what was last applied, since no line of the run's own files need show that. */
export function FetchedModules({ run: { modules, modulesKeptFromRun } }: Readonly<{ run: RunDetails }>): ReactNode {
  if (modules.length === 0) return null;
  const changed = modules.filter(({ was }) => was);
  return (
    <details open={changed.length > 0} className="text-sm">
      <summary className="cursor-pointer text-muted">
        {plural(modules.length, "fetched module")}
        {modulesKeptFromRun !== undefined && `, kept from run ${modulesKeptFromRun}`}
        {changed.length > 0 && <b className="font-medium text-ink">, {changed.length} changed since the last apply</b>}
      </summary>
      <ul
        aria-label="Fetched modules"
        tabIndex={0}
        className="mt-1 grid max-h-28 grid-cols-1 gap-1 overflow-y-auto pl-4 wrap-anywhere"
      >
        {[...changed, ...modules.filter(({ was }) => !was)].map((module) => (
          <li key={module.address}>
            <span className="font-mono font-medium">{module.address}</span> · <Pin {...module} />
            {module.was && (
              <>
                {" (was "}
                <Pin {...module.was} />)
              </>
            )}
            <span className="block font-mono text-xs text-muted">{module.source}</span>
          </li>
        ))}
      </ul>
    </details>
  );
}

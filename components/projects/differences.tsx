import type { ReactNode } from "react";
import { VariableStart } from "@/components/diff/value";
import { ContainerBadge } from "@/components/health/badges";
import { shortImage } from "@/components/health/image-name";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { Pager } from "@/components/ui/pager";
import { resourcesHref } from "@/components/workspace/links";
import { type Page, takePage } from "@/lib/server/paging";
import type { Comparison, Running } from "@/lib/server/projects/comparison";
import { Differs, SideBySide } from "./side-by-side";

const absent = (text: string): ReactNode => <span className="text-muted">{text}</span>;

function Service({ image, digest, count, worst }: Running): ReactNode {
  return (
    <div className="grid justify-items-start gap-1 not-first:mt-1.5">
      <Link
        href={resourcesHref(worst.workspace, { address: worst.address })}
        className="font-mono text-xs leading-5 hover:underline"
      >
        {image ? shortImage(image) : <span className="font-sans text-muted italic">secret</span>}{" "}
        {digest && (
          <span title={digest} className="whitespace-nowrap text-muted">
            {digest.replace("sha256:", "").slice(0, 7)}
          </span>
        )}
      </Link>
      <span className="flex items-center gap-2 text-xs text-muted">
        <ContainerBadge {...worst} /> {count > 1 && `×${count}`}
      </span>
    </div>
  );
}

export function Differences({
  columns,
  services,
  variables,
  files,
  promotedNames,
  page,
}: Comparison & Readonly<{ page: Page }>): ReactNode {
  const shared = { columns, page };
  return (
    <>
      <SideBySide
        {...shared}
        title="Services"
        heading="Service"
        empty="No containers yet. They show here once a run has been applied."
        rows={services}
        mark={({ differs }) => differs && <Differs />}
        cell={(all) =>
          all.length > 0 ? all.map((one) => <Service key={one.worst.address} {...one} />) : absent("Not here")
        }
      />
      {columns.length > 1 && (
        <>
          <SideBySide
            {...shared}
            title="Variables"
            description="Those that are promoted or differ, as last applied. Secrets are not compared."
            heading="Variable"
            empty="None differs."
            rows={variables}
            mark={({ key, differs }) => (
              <>
                {promotedNames.includes(key) && <Badge>Promoted</Badge>}{" "}
                {differs && promotedNames.includes(key) && <Differs />}
              </>
            )}
            cell={(value) =>
              value ? (
                <span className="line-clamp-6 font-mono text-xs leading-5 whitespace-pre-wrap">
                  <VariableStart {...value} />
                </span>
              ) : (
                absent("Not here")
              )
            }
          />
          <SideBySide
            {...shared}
            title="Files"
            description="Applied files and fetched modules that differ. Each workspace has variable files of its own."
            heading="File"
            empty="None differs."
            rows={files}
            cell={(variant) =>
              variant === undefined ? absent("Not here") : `Variant ${String.fromCharCode(65 + variant)}`
            }
          />
        </>
      )}
      <Pager
        page={page}
        hasMore={[services, variables, files].some((rows) => takePage<unknown>(rows, page).hasMore)}
        isTimeless
      />
    </>
  );
}

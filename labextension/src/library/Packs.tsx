import { useState } from "preact/hooks";
import { SLOW_MS, useHost, useQuery, useTask } from "../api/hooks";
import type { PackImport } from "../api/operations";
import { useLeaveEmptyPage, useRememberedPages } from "../api/pages";
import { carryOut, type Planned, type PlanParams } from "../api/plans";
import { Finding } from "../editor/fields";
import { Lifetime } from "../editor/Lifetime";
import { Button, Notice, Pager, Problem } from "../ui/controls";
import { UnifiedDiff } from "../ui/Diff";
import { counted } from "../ui/format";
import { Item, PAGE_SIZE, Shelf } from "./Shelf";

export function Packs() {
  const { connection } = useHost();
  const task = useTask();
  const pages = useRememberedPages("pack");
  const listed = useQuery("list_packs", { limit: PAGE_SIZE, cursor: pages.cursor }, SLOW_MS);
  useLeaveEmptyPage(pages, listed, listed.data?.packs);
  const [seen, setSeen] = useState<Planned<PackImport> & { path: string }>();

  /** With a dry run's reply, it does that. */
  async function ask(path: string, shown?: PackImport) {
    setSeen(undefined);
    const send = (how: PlanParams) => connection.call("import_pack", { path, ...how });
    const next = shown ? await carryOut(shown, send) : { reply: await send({ dryRun: true }) };
    setSeen({ path, ...next });
  }

  return (
    <Shelf
      title="Packs"
      label="Folder with a pack.yaml"
      placeholder="orders"
      verb="Dry run"
      task={task}
      onAdd={ask}
    >
      {seen?.isRevised && (
        <Notice tone="warning">
          <strong>Nothing was imported.</strong> The pack’s files, or what they would replace,
          changed after the dry run. This is what differs now.
        </Notice>
      )}
      {seen && (
        <Differences
          reply={seen.reply}
          onImport={() => task.perform(() => ask(seen.path, seen.reply))}
        />
      )}
      <Problem error={listed.error} />
      <ul class="ja-shelf">
        {listed.data?.packs.map(({ key, title, path, enabled, automations }) => (
          <Item
            key={key}
            name={key}
            facts={[title, path, counted(automations.length, "automation"), !enabled && "disabled"]}
          >
            <Button onClick={() => task.perform(() => ask(path))}>Compare</Button>
            <Button
              onClick={() =>
                task.perform(() =>
                  connection.call(enabled ? "disable_pack" : "enable_pack", { key }),
                )
              }
            >
              {enabled ? "Disable" : "Enable"}
            </Button>
          </Item>
        ))}
      </ul>
      <Pager pages={pages} next={listed.data?.nextCursor ?? null}>
        Page {pages.index + 1}
      </Pager>
    </Shelf>
  );
}

function Differences({ reply, onImport }: { reply: PackImport; onImport(): void }) {
  if (!reply.dryRun) return <Notice tone="good">Imported the pack {reply.key}.</Notice>;
  if (!reply.changed) return <Notice tone="good">The pack {reply.key} is up to date.</Notice>;
  return (
    <div class="ja-stack ja-card">
      {reply.differences.map(({ kind, name, change, diff }) => (
        <div key={kind + name}>
          <p>
            The {kind} <code>{name}</code>: {change === "unlisted" ? "no longer listed" : change}
          </p>
          {diff && <UnifiedDiff text={diff} />}
        </div>
      ))}
      {reply.diagnostics.map((each) => (
        <Finding key={each.path + each.message} diagnostic={each} />
      ))}
      {reply.differences.some(
        ({ kind, change }) => kind === "automation" && change === "added",
      ) && <Lifetime />}
      <div>
        <Button kind="primary" onClick={onImport}>
          Import {reply.key}
        </Button>
      </div>
    </div>
  );
}

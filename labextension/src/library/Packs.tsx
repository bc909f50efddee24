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

const OPTIONS = {
  adopt: "Adopt local automations of the same keys",
  paused: "Leave its automations paused",
};

interface Wish {
  path: string;
  adopt?: boolean;
  detach?: boolean;
  paused?: boolean;
}

export function Packs() {
  const { connection } = useHost();
  const task = useTask();
  const pages = useRememberedPages("pack");
  const listed = useQuery("list_packs", { limit: PAGE_SIZE, cursor: pages.cursor }, SLOW_MS);
  useLeaveEmptyPage(pages, listed, listed.data?.packs);
  const [seen, setSeen] = useState<Planned<PackImport> & { wish: Wish }>();
  const [options, setOptions] = useState({ adopt: false, paused: false });
  // Those that are off are left out, since a server not yet restarted would refuse them.
  const [adopt, paused] = [options.adopt || undefined, options.paused || undefined];
  const compare = (path: string) => ask({ path, adopt, paused });

  function toggle(name: keyof typeof OPTIONS) {
    setOptions({ ...options, [name]: !options[name] });
    setSeen(undefined); // It showed what the other choice would do.
  }

  /** With a dry run's reply, it does that. */
  async function ask(wish: Wish, shown?: PackImport) {
    setSeen(undefined);
    const send = (how: PlanParams) => connection.call("import_pack", { ...wish, ...how });
    const next = shown ? await carryOut(shown, send) : { reply: await send({ dryRun: true }) };
    setSeen({ wish, ...next });
  }

  return (
    <Shelf
      title="Packs"
      label="Folder with a pack.yaml"
      placeholder="orders"
      verb="Dry run"
      task={task}
      onAdd={compare}
    >
      <div class="ja-row">
        {(Object.keys(OPTIONS) as (keyof typeof OPTIONS)[]).map((name) => (
          <label key={name} class="ja-check">
            <input
              type="checkbox"
              checked={options[name]}
              disabled={task.isBusy}
              onChange={() => toggle(name)}
            />
            {OPTIONS[name]}
          </label>
        ))}
      </div>
      {seen?.isRevised && (
        <Notice tone="warning">
          <strong>Nothing was {seen.reply.detached ? "detached" : "imported"}.</strong> The pack’s
          files, or what they would replace, changed after the dry run. This is what differs now.
        </Notice>
      )}
      {seen && (
        <Differences
          reply={seen.reply}
          onConfirm={() => task.perform(() => ask(seen.wish, seen.reply))}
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
            <Button onClick={() => task.perform(() => compare(path))}>Compare</Button>
            <Button
              hint="Make its automations local, so that they can be edited here"
              onClick={() => task.perform(() => ask({ path, detach: true, paused }))}
            >
              Detach
            </Button>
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

function Differences({ reply, onConfirm }: { reply: PackImport; onConfirm(): void }) {
  const { key, detached } = reply;
  // A warning may come of the import itself, as of a state that it did not take.
  const findings = reply.diagnostics.map((each) => (
    <Finding key={`${each.file} ${each.path} ${each.message}`} diagnostic={each} />
  ));
  if (!reply.dryRun || !reply.changed) {
    const done = `${detached ? "Detached" : "Imported"} the pack ${key}.`;
    return (
      <>
        <Notice tone="good">{reply.dryRun ? `The pack ${key} is up to date.` : done}</Notice>
        {findings}
      </>
    );
  }
  return (
    <div class="ja-stack ja-card">
      {detached && <p>What the pack owns becomes local, and its files have no more effect.</p>}
      {reply.differences.map(({ kind, name, change, diff, note }) => (
        <div key={kind + name}>
          <p>
            The {kind} <code>{name}</code>: {change === "unlisted" ? "no longer listed" : change}
          </p>
          {note && <p class="ja-help">{note}</p>}
          {diff && <UnifiedDiff text={diff} />}
        </div>
      ))}
      {findings}
      {reply.differences.some(
        ({ kind, change }) => kind === "automation" && change === "added",
      ) && <Lifetime />}
      <div>
        <Button kind="primary" onClick={onConfirm}>
          {detached ? "Detach" : "Import"} {key}
        </Button>
      </div>
    </div>
  );
}

/** What one notebook, tool or prompt did: as a whole occurrence, or as a step of one. */
import type { ComponentChildren } from "preact";
import type { Params } from "../api/connection";
import { LIVE_MS, ONCE, useQuery } from "../api/hooks";
import type { Item, Occurrence, OccurrenceDetail, Step } from "../api/operations";
import { Code, Notice, Problem } from "../ui/controls";
import { counted, size } from "../ui/format";
import { Folded, OpenButton, Part, Values } from "../ui/parts";
import { isFailure, ProgressBar } from "../ui/status";
import { commitText, Memory, ProjectFault } from "./project";
import { ResultFrame } from "./ResultFrame";
import { FailingCell } from "./Source";

/** An occurrence's `held` is its kernel. Its detail's says why it waits, and gets another name. */
export type Detailed = Occurrence &
  Omit<OccurrenceDetail, "held"> & { waitsBecause: string | null };
export type Executed = Step | Item | Detailed;

export function detailed(occurrence: Occurrence, { held, ...detail }: OccurrenceDetail): Detailed {
  return { ...occurrence, ...detail, waitsBecause: held };
}

const FILES: Record<string, string> = {
  html: "HTML",
  report: "report",
  pdf: "PDF",
  log: "whole log",
};

export function FileButtons({ executed: { outputPath, formatPaths } }: { executed: Executed }) {
  return (
    <>
      {outputPath && <OpenButton path={outputPath}>Open notebook</OpenButton>}
      {Object.entries(formatPaths).map(([format, path]) => (
        <OpenButton key={format} path={path}>
          Open {FILES[format] ?? format}
        </OpenButton>
      ))}
    </>
  );
}

function SavedFiles({ executed: { files } }: { executed: Executed }) {
  if (!files?.length) return null; // A server not yet restarted after an upgrade sends none.
  return (
    <Part title="Saved files">
      <div class="ja-row ja-files">
        {files.map(({ name, path, bytes }) => (
          <OpenButton key={path} path={path}>
            <span>{name}</span> <span class="ja-muted">{size(bytes)}</span>
          </OpenButton>
        ))}
      </div>
    </Part>
  );
}

export function targetText(target: Occurrence["target"]): string {
  return [targetName(target), commitText(target)].filter(Boolean).join(", at ");
}

function targetName(target: Occurrence["target"]): string {
  switch (target?.type) {
    case "notebook":
      return `${target.path}, in the kernel ${target.kernel}`;
    case "workflow":
      return `Workflow ${target.path ?? `${target.key} ${target.version}`}`;
    case "tool":
      return `Tool ${target.toolId}, revision ${target.revision}: ${target.action}`;
    case "prompt":
      return `Prompt for ${target.model}`;
    default:
      return "";
  }
}

export function placeText({ executor, executorJobId }: Executed): string {
  return executor ? `, on ${executor}${executorJobId ? ` as job ${executorJobId}` : ""}` : "";
}

export function Tokens({ executed: { usage } }: { executed: Executed }) {
  if (!usage) return null;
  const { inputTokens, outputTokens, requests } = usage;
  return (
    <p class="ja-muted">
      {counted(inputTokens + outputTokens, "token")} in {counted(requests, "request")}:{" "}
      {inputTokens.toLocaleString()} read, {outputTokens.toLocaleString()} written
    </p>
  );
}

export function Summary({ executed }: { executed: Executed }) {
  if (isFailure(executed)) {
    const { summary, error } = executed;
    // A summary has only the start of a long message, and a tool has no traceback for the rest.
    const hasMore = error && !executed.traceback && !summary.includes(error.message);
    return (
      <Notice tone={executed.status === "outcome_unknown" ? "warning" : "error"}>
        <ProjectFault reason={executed.reason} />
        {summary}
        {hasMore && `\n${error.message}`}
      </Notice>
    );
  }
  if (executed.reason === "by_notebook")
    return <p>The notebook ended the run: {executed.summary}</p>;
  const hasProgress = executed.status === "running" && executed.progress;
  return hasProgress ? <ProgressBar occurrence={executed} /> : <p>{executed.summary}</p>;
}

export function Warnings({ executed }: { executed: Pick<Executed, "warnings"> }) {
  return (
    <>
      {executed.warnings.map((warning) => (
        <Notice key={warning} tone="warning">
          {warning}
        </Notice>
      ))}
    </>
  );
}

export function Traceback({ text }: { text: string | null }) {
  return <Part title="Traceback">{text && <Code>{text.replace(/^-+\n/, "")}</Code>}</Part>;
}

function LiveOutput({ ids }: { ids: Params<"get_result"> }) {
  const { data: result } = useQuery("get_result", { ...ids, live: true }, LIVE_MS);
  if (!result?.parts.length) return null;
  return (
    <Part title="Live output">
      <ResultFrame result={result} ids={ids} isLive />
    </Part>
  );
}

export function Execution(props: {
  executed: Executed;
  ids: Params<"get_result">;
  /** What might explain a failure, to go after the failing cell. */
  children?: ComponentChildren;
  /** To go after a conversation. */
  reply?: ComponentChildren;
}) {
  const { executed } = props;
  const { traceback, error, status } = executed;
  const hasResult = executed.outputPath && status !== "running";
  const result = useQuery("get_result", hasResult ? props.ids : null, ONCE);
  const isPrompt = executed.target?.type === "prompt";
  const frame = result.data?.parts.length ? (
    <ResultFrame result={result.data} ids={props.ids} showsEnd={isPrompt} />
  ) : null;
  const failingSource = result.data?.failingSource;
  const isNotebook = executed.target?.type === "notebook";
  const hasFoldedLog = isNotebook && executed.reason !== "environment_failed"; // uv's says why.
  const logs = executed.logs && <Code showsEnd>{executed.logs}</Code>;
  return (
    <>
      <Memory run={executed} />
      <Warnings executed={executed} />
      {result.data?.edited && (
        <Notice tone="warning">Its notebook was changed after the run.</Notice>
      )}
      {status === "running" && (isNotebook || isPrompt) && <LiveOutput ids={props.ids} />}
      {isNotebook && error?.cell && (
        <FailingCell position={error.cell} source={failingSource} ids={props.ids} />
      )}
      {props.children}
      {isPrompt && <Part title="Conversation">{frame}</Part>}
      {isPrompt && frame && status !== "queued" && props.reply}
      <Traceback text={traceback} />
      {!hasFoldedLog && <Part title="Log">{logs}</Part>}
      {!(isPrompt && frame) && (
        <Values title={isNotebook ? "Recorded values" : "Outputs"} values={executed.outputs} />
      )}
      <SavedFiles executed={executed} />
      <Values title="Inputs" values={executed.inputs} />
      <Problem error={result.error} />
      {!isPrompt &&
        (status === "succeeded" || status === "skipped" || executed.reason === "check_failed" ? (
          frame
        ) : (
          <Folded title="Output so far">{frame}</Folded>
        ))}
      {!frame && <Part title="Prompt">{executed.prompt && <Code>{executed.prompt}</Code>}</Part>}
      {hasFoldedLog && <Folded title="Logs">{logs}</Folded>}
    </>
  );
}

/** A draft, and the steps that take it to the server without overwriting anything unseen. */
import { type Connection, hasCode } from "../api/connection";
import type { Acknowledgement, AutomationDetail } from "../api/operations";
import { browserZone } from "../ui/format";
import { isManifestName } from "../workflow/steps";
import { actionText } from "./actions/kinds";
import { declarationText, edited, ruleOf, textAt, writeYaml } from "./document";

export interface Written {
  /** The declaration. */
  text: string;
  /** Of a `prompt.run`, where it is known. */
  prompt?: string;
}

/** The revision that a draft started from. */
export interface Base extends Written {
  key: string;
  activationId: string;
  contentHash: string;
  promptHash: string | null;
  isRemoved: boolean;
  /** The pack that owns it, and so alone can change it. */
  pack?: string | null;
}

export interface Draft extends Written {
  base: Base | null;
  /** The key that the server gave. It follows the target, until someone types another. */
  suggestedKey?: string;
  /** Whether the target has changed since. */
  needsKey?: boolean;
  /** What was last sent to be applied. Its reply may have been lost. */
  sent?: Written;
}

export function keyOf(text: string): string {
  return textAt(ruleOf(text), "key");
}

export function baseOf(automation: AutomationDetail): Base {
  const { key, activationId, contentHash, promptHash, definition, effectiveStatus } = automation;
  const isRemoved = effectiveStatus === "removed";
  const pack = isRemoved ? null : automation.source.pack;
  // A text area knows only one kind of line break.
  const text = automation.definitionYaml?.replace(/\r\n?/g, "\n") ?? declarationText(definition);
  const written = { text, prompt: automation.prompt?.text };
  return { ...written, key, activationId, contentHash, promptHash, isRemoved, pack };
}

export async function liveBase(connection: Connection, key: string): Promise<Base | null> {
  const found = await connection.find(key);
  return found && found.effectiveStatus !== "removed" ? baseOf(found) : null;
}

export function isSameRevision(one: Base, other: Base | null): boolean {
  const names = ["activationId", "contentHash", "promptHash", "isRemoved", "text"] as const;
  return names.every((name) => one[name] === other?.[name]);
}

export function draftOf(base: Base): Draft {
  return { text: base.text, prompt: base.prompt, base };
}

export function isUntouched(draft: Draft): boolean {
  return draft.text === draft.base?.text && changedPrompt(draft) === undefined;
}

/** Whether that revision is this draft's own doing. */
export function wasSent({ sent }: Draft, revision: Base): boolean {
  return sent?.text === revision.text && [undefined, revision.prompt].includes(sent.prompt);
}

export async function startDraft(
  connection: Connection,
  { key, path, text }: { key: string; path: string; text: string },
): Promise<Draft> {
  if (text && (!key || key === keyOf(text))) {
    const base = await liveBase(connection, keyOf(text));
    return { text, prompt: base?.prompt, base };
  }
  if (key) return draftOf(baseOf(await connection.call("get", { key })));
  const automation = {
    key: "",
    trigger: { type: "cron", expression: "0 9 * * *", timezone: browserZone() },
    action: isManifestName(path)
      ? { type: "workflow.start", workflow: { path } }
      : { type: "notebook.run", path },
  };
  const blank = { text: writeYaml({ schemaVersion: "1.0", automation }), base: null };
  return withKey(blank, await suggestKey(connection, blank));
}

export async function suggestKey(connection: Connection, { text }: Draft): Promise<string> {
  return (await connection.call("suggest_key", { definition: { automation: ruleOf(text) } })).key;
}

export function withKey(draft: Draft, key: string): Draft {
  return { ...draft, text: edited(draft.text, [["key"], key]), suggestedKey: key, needsKey: false };
}

export function targetOf(text: string): string {
  return actionText(ruleOf(text)?.action);
}

export function awaitsKey({ text, base, suggestedKey, needsKey }: Draft): boolean {
  return Boolean(needsKey) && !base && keyOf(text) === suggestedKey;
}

/** The prompt to send. One that was not touched stays as its file has it. */
export function changedPrompt({ text, prompt, base }: Draft): string | undefined {
  const takesOne = textAt(ruleOf(text), "action", "type") === "prompt.run";
  return takesOne && (prompt ?? "") !== (base?.prompt ?? "") ? prompt : undefined;
}

/** Throws the first thing that the server has against it. */
export async function checkDraft(connection: Connection, draft: Draft): Promise<void> {
  const prompt = changedPrompt(draft);
  const checked = await connection.call("validate", { definitionYaml: draft.text, prompt });
  const error = checked.diagnostics.find((each) => each.severity === "error");
  if (!checked.valid) {
    const place = error?.file ? `${error.file}${error.line ? `, line ${error.line}` : ""}: ` : "";
    throw new Error(`${place}${error?.message}`);
  }
}

export type Applied = { acknowledgement: Acknowledgement; base: Base } | { theirs: Base };

export async function applyDraft(connection: Connection, draft: Draft): Promise<Applied> {
  const { text, base } = draft;
  const prompt = changedPrompt(draft);
  const guards = base && {
    expectedActivationId: base.activationId,
    expectedContentHash: base.contentHash,
    // If we saw no file, one that has appeared since is a conflict too.
    expectedPromptHash: base.prompt === undefined ? null : (base.promptHash ?? "no file"),
    recreate: base.isRemoved,
  };
  let acknowledgement: Acknowledgement;
  try {
    acknowledgement = await connection.call("apply", { definitionYaml: text, prompt, ...guards });
  } catch (error) {
    if (!hasCode(error, "stale_activation", "stale_content_hash", "invalid_request")) throw error;
    const found = await connection.find(keyOf(text));
    if (!found && base) return applyDraft(connection, { ...draft, base: null }); // It was purged.
    if (!found) throw error;
    const theirs = baseOf(found);
    if (theirs.isRemoved && !base) return applyDraft(connection, { ...draft, base: theirs });
    if (isSameRevision(theirs, base)) throw error; // The fault is the draft's own.
    return { theirs };
  }
  // Only the hash of a text that was seen here may guard the next change.
  const promptHash = prompt === undefined ? (base?.promptHash ?? null) : acknowledgement.promptHash;
  const seen = { prompt: acknowledgement.promptHash ? (prompt ?? base?.prompt ?? "") : undefined };
  const next = { ...acknowledgement, text, ...seen, promptHash, isRemoved: false };
  return { acknowledgement, base: next };
}

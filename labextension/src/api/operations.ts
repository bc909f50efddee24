// Written by `make generate`: do not edit.

export type Acknowledgement = {
  key: string;
  activationId: string;
  revisionId: string;
  contentHash: string;
  stateVersion: number;
  effectiveStatus: "removed" | "source_disabled" | "paused" | "completed" | "dependency_blocked" | "active";
  changed: boolean;
  promptHash: string | null;
  diagnostics: Array<Diagnostic>;
};

export type Agenda = {
  slots: Array<UpcomingSlot>;
  days: Array<Day>;
  clockChanges: Array<ClockChange>;
  holidays: Array<Holiday>;
  description: string | null;
  nowMs: number;
  timezone: string;
  nextCursor: string | null;
};

export type AttachedKernel = {
  kernelId: string;
  path: string;
  url: string;
  cellId: string;
  sourcePath: string;
  connectionFile: string;
  held: Held;
};

export type Attempt = {
  reason: string | null;
  summary: string;
  attempt: number;
  repeat: number;
  startedAtMs: number | null;
  finishedAtMs: number | null;
  error: RunError | null;
  outputPath: string | null;
  usage: Usage | null;
  executor: string | null;
  executorJobId: string | null;
  inClusterQueue: boolean;
  status: "queued" | "running" | "succeeded" | "failed" | "timed_out" | "cancelled" | "skipped" | "outcome_unknown";
  target: NotebookTarget | WorkflowTarget | ToolTarget | PromptTarget | null;
  traceback: string | null;
  warnings: Array<string>;
  checks: Array<CheckResult>;
  continued: Continued | null;
};

export type Attention = {
  occurrenceId: string;
  reason: string;
};

export type AutomationDetail = {
  key: string;
  activationId: string;
  revisionId: string;
  contentHash: string;
  stateVersion: number;
  effectiveStatus: "removed" | "source_disabled" | "paused" | "completed" | "dependency_blocked" | "active";
  title: string | null;
  description: string;
  statusMessage: string | null;
  definition: Record<string, unknown>;
  source: Source;
  nextDueAtMs: number | null;
  failures: number;
  late: boolean;
  failedChecks: number;
  limitNotes: Array<string>;
  attention: Attention | null;
  lastOccurrence: Occurrence | null;
  definitionYaml: string | null;
  backfill: BackfillProgress | null;
  target: NotebookTarget | WorkflowTarget | ToolTarget | PromptTarget | null;
  prompt: Prompt | null;
  promptHash: string | null;
  engineEnabled: boolean;
};

export type AutomationPage = {
  automations: Array<AutomationSummary>;
  engineEnabled: boolean;
  nextCursor: string | null;
};

export type AutomationSummary = {
  key: string;
  activationId: string;
  revisionId: string;
  contentHash: string;
  stateVersion: number;
  effectiveStatus: "removed" | "source_disabled" | "paused" | "completed" | "dependency_blocked" | "active";
  title: string | null;
  description: string;
  statusMessage: string | null;
  definition: Record<string, unknown>;
  source: Source;
  nextDueAtMs: number | null;
  failures: number;
  late: boolean;
  failedChecks: number;
  limitNotes: Array<string>;
  attention: Attention | null;
  lastOccurrence: Occurrence | null;
};

export type Backfill = {
  slots: Array<Slot>;
  queued: number;
  leftOut: number;
  warnings: Array<string>;
  dryRun: boolean;
  planHash: string | null;
  progress: BackfillProgress | null;
};

export type BackfillProgress = {
  fromMs: number;
  toMs: number;
  total: number;
  counts: Record<string, number>;
  withFailedChecks: number;
};

export type Cancelled = {
  cancelled: number;
};

export type CellEdit = {
  cell: number;
  diff: string;
};

export type CellTime = {
  step: string | null;
  cell: number | null;
  otherCell: number | null;
  firstLine: string | null;
  durationMs: number | null;
  otherDurationMs: number | null;
};

export type CellTiming = {
  cell: number;
  durationMs: number;
};

export type Change = {
  kind: "cell" | "input" | "kernel" | "package" | "release" | "model" | "prompt";
  name: string;
  summary: string;
  diff: string | null;
  path: string | null;
  steps: Array<string>;
};

export type Channel = {
  name: string;
  service: string | null;
  isMail: boolean;
  isConfigured: boolean;
  usedBy: Array<string>;
  unsentMessages: number;
  problem: string | null;
};

export type ChannelList = {
  channels: Array<Channel>;
  unavailable: Array<UnavailableChannel>;
  maySet: boolean;
};

export type ChannelRemoved = {
  name: string;
  droppedMessages: number;
};

export type ChannelSet = {
  name: string;
  service: string;
  isMail: boolean;
  replaced: boolean;
  warnings: Array<string>;
};

export type ChannelTest = {
  channel: string;
  delivered: boolean;
  error: string | null;
};

export type Check = {
  that: string;
  fail?: boolean;
};

export type CheckResult = {
  that: string;
  passed: boolean | null;
  message: string;
  fail: boolean;
  reads: Array<string>;
};

export type CheckedRun = {
  occurrenceId: string;
  scheduledAtMs: number;
  timezone: string | null;
  checks: Array<CheckResult>;
};

export type ChecksPreview = {
  values: Array<Readable>;
  runs: Array<CheckedRun>;
  diagnostics: Array<Diagnostic>;
};

export type Checkup = {
  healthy: boolean;
  findings: Array<Finding>;
};

export type ClockChange = {
  timezone: string;
  atMs: number;
  shiftMinutes: number;
};

export type Comparison = {
  target: Array<Difference> | null;
  inputs: Array<Difference> | null;
  cells: Array<Difference> | null;
  modules: Array<Difference> | null;
  packages: Array<Difference> | null;
  outputs: Array<Difference> | null;
  commit: Difference | null;
  unknown: Array<Unknown>;
  notes: Array<string>;
  cellTimes: Array<CellTime>;
  steps: Array<StepPair>;
  suggestedStep: string | null;
  occurrence: Occurrence;
  other: Occurrence;
};

export type Condition = {
  text: string;
  passed: boolean;
  values: Record<string, string>;
};

export type Continued = {
  fromCell: number;
  runByHand: Array<string>;
};

export type CronTrigger = {
  type: "cron";
  expression: string;
  timezone: string;
  start?: string | null;
  end?: string | null;
  workdays?: Workdays | null;
};

export type Day = {
  date: string;
  startMs: number;
  slots: number;
};

export type Declaration = {
  schemaVersion: "1.0" | 1;
  automation: Rule;
};

export type Diagnostic = {
  severity: "error" | "warning";
  code: string;
  path: string;
  message: string;
  line: number | null;
  file: string | null;
};

export type Difference = {
  name: string;
  summary: string;
  change: "added" | "removed" | "changed";
  before: unknown;
  after: unknown;
  diff: string | null;
  steps: Array<string>;
};

export type Due = {
  queued: number;
};

export type Emitted = {
  occurrences: Array<Occurrence>;
};

export type Event = {
  name: string;
  fields: Record<string, string>;
  causes: Array<string>;
  outputs: Record<string, unknown>;
};

export type EventTrigger = {
  type: "event";
  event: string;
  match?: Record<string, string>;
  glob?: string | null;
  settle?: string | null;
};

export type ExportedState = {
  file: Record<string, unknown>;
  warnings: Array<string>;
};

export type Finding = {
  subject: "server" | "store" | "engine" | "automations" | "kernels" | "channels" | "executors" | "disk" | "hub";
  level: "ok" | "warning" | "error";
  message: string;
  remedy: string | null;
};

export type Git = {
  ref: string;
  fetch?: boolean;
};

export type Held = {
  untilMs: number;
  memoryBytes: number;
  path: string;
  cell: number;
  step: string | null;
  item: number | null;
};

export type HeldKernel = {
  untilMs: number;
  memoryBytes: number;
  path: string;
  cell: number;
  step: string | null;
  item: number | null;
  key: string;
  title: string | null;
  occurrenceId: string;
};

export type History = {
  occurrences: Array<Occurrence>;
  nextCursor: string | null;
};

export type Holiday = {
  date: string;
  name: string;
  movedTo: string | null;
  automations: number;
};

export type HolidayList = {
  code: string;
  name: string;
  kind: "country" | "subdivision" | "market";
  aliases: Array<string>;
};

export type HolidayLists = {
  lists: Array<HolidayList>;
};

export type IntervalTrigger = {
  type: "interval";
  every: string;
  timezone?: string | null;
  start?: string | null;
  end?: string | null;
};

export type Item = {
  reason: string | null;
  summary: string;
  attempt: number;
  repeat: number;
  startedAtMs: number | null;
  finishedAtMs: number | null;
  error: RunError | null;
  outputPath: string | null;
  usage: Usage | null;
  executor: string | null;
  executorJobId: string | null;
  inClusterQueue: boolean;
  held: Held | null;
  target: NotebookTarget | WorkflowTarget | ToolTarget | PromptTarget | null;
  progress: Progress | null;
  inputs: Record<string, unknown>;
  outputs: Record<string, unknown>;
  formatPaths: Record<string, string>;
  peakMemoryBytes: number | null;
  prompt: string | null;
  traceback: string | null;
  logs: string | null;
  warnings: Array<string>;
  files: Array<SavedFile>;
  cellTimings: Array<CellTiming>;
  attempts: Array<Attempt>;
  continued: Continued | null;
  memoryLimitedBy: "cgroup" | "watching" | null;
  released: string | null;
  kind: string;
  status: "waiting" | "queued" | "running" | "succeeded" | "failed" | "timed_out" | "cancelled" | "skipped" | "outcome_unknown";
  condition: Condition | null;
  retryAtMs: number | null;
  index: number;
  value: unknown;
  name: string;
};

export type ItemPage = {
  items: Array<Item>;
  nextCursor: string | null;
};

export type Keep = {
  count?: number | null;
  age?: string | null;
};

export type Kernel = {
  name: string;
  displayName: string;
};

export type Limits = {
  requests?: number;
  tokens?: number;
};

export type ManifestRenaming = {
  path: string;
  text: string;
  textHash: string;
  changes: Array<StepChange>;
};

export type ManualTrigger = {
  type: "manual";
};

export type MessagePreview = {
  subject: string;
  to: Array<string>;
  text: string;
  html: string | null;
  attachments: Array<string>;
  warnings: Array<string>;
  occurrenceId: string | null;
};

export type Moved = {
  keys: Array<string>;
};

export type NotebookAction = {
  type: "notebook.run";
  path: string;
  kernel?: string | null;
  environment?: string | null;
  git?: Git | null;
  envFile?: string | null;
  resources?: Resources | null;
  inputs?: Record<string, unknown>;
  scheduleInputs?: Record<string, "scheduledAt" | "scheduledDate" | "previousScheduledAt" | "lastSucceededScheduledAt">;
  eventInputs?: Record<string, string>;
  secretInputs?: Record<string, string>;
  env?: Record<string, string>;
  formats?: Array<"html" | "report" | "pdf"> | "html" | "report" | "pdf";
  strict?: boolean;
  timeoutSeconds?: number;
  executor?: string | null;
};

export type NotebookInspection = {
  parameters: Array<Parameter>;
  kernel: string;
  environments: Array<string>;
  envFiles: Array<string>;
  gitRefs: Array<string> | null;
};

export type NotebookTarget = {
  commit: string | null;
  dirty: boolean | null;
  type: "notebook";
  path: string;
  hash: string;
  kernel: string;
};

export type Notification = {
  channel: string;
  event: string;
  status: "pending" | "sent" | "failed" | "merged";
  attempts: number;
  error: string | null;
  warning: string | null;
};

export type Notify = {
  when: Array<"failed" | "succeeded" | "recovered" | "missed" | "blocked" | "late" | "check_failed"> | "failed" | "succeeded" | "recovered" | "missed" | "blocked" | "late" | "check_failed";
  channel: string;
  attach?: Array<"notebook" | "html" | "report" | "pdf" | string> | "notebook" | "html" | "report" | "pdf" | string | null;
  causes?: Array<"schedule" | "event" | "manual" | "backfill"> | "schedule" | "event" | "manual" | "backfill" | null;
  to?: Array<string> | string | null;
  subject?: string | null;
  body?: "summary" | "report" | null;
};

export type Occurrence = {
  reason: string | null;
  summary: string;
  attempt: number;
  repeat: number;
  startedAtMs: number | null;
  finishedAtMs: number | null;
  error: RunError | null;
  outputPath: string | null;
  usage: Usage | null;
  executor: string | null;
  executorJobId: string | null;
  inClusterQueue: boolean;
  held: Held | null;
  target: NotebookTarget | WorkflowTarget | ToolTarget | PromptTarget | null;
  progress: Progress | null;
  inputs: Record<string, unknown>;
  outputs: Record<string, unknown>;
  formatPaths: Record<string, string>;
  peakMemoryBytes: number | null;
  occurrenceId: string;
  key: string;
  activationId: string;
  revisionId: string;
  cause: "schedule" | "event" | "manual" | "backfill";
  status: "queued" | "running" | "succeeded" | "failed" | "timed_out" | "cancelled" | "skipped" | "outcome_unknown";
  scheduledAtMs: number;
  timezone: string | null;
  rehearsal: boolean;
  warningCount: number;
  deadlineAtMs: number | null;
  late: boolean;
  checks: Array<CheckResult>;
  failedChecks: number;
  cancelRequested: boolean;
  skipped: SkippedSlots | null;
  event: Event | null;
  kernelStart: "fast" | "cold" | null;
  continues: string | null;
  detail: OccurrenceDetail | null;
  oneOffInputs: Record<string, unknown> | null;
  retryAtMs: number | null;
};

export type OccurrenceDetail = {
  prompt: string | null;
  inputs: Record<string, unknown>;
  traceback: string | null;
  logs: string | null;
  warnings: Array<string>;
  files: Array<SavedFile>;
  cellTimings: Array<CellTiming>;
  attempts: Array<Attempt>;
  continued: Continued | null;
  memoryLimitedBy: "cgroup" | "watching" | null;
  released: string | null;
  definition: Record<string, unknown> | null;
  steps: Array<Step>;
  comparedWith: string | null;
  changes: Array<Change>;
  changeNotes: Array<string>;
  notifications: Array<Notification>;
  lateResult: Attempt | null;
  skippedEvents: Array<SkippedEvent>;
  held: string | null;
  actions: Array<"retry_occurrence" | "run" | "cancel" | "attach_kernel" | "continue_occurrence" | "release_kernel">;
};

export type OccurrencePage = {
  occurrences: Array<Occurrence>;
  nextCursor: string | null;
};

export type OnceTrigger = {
  type: "once";
  at: string;
  timezone?: string;
};

export type OneOccurrence = {
  occurrence: Occurrence;
};

export type Outcome = {
  occurrenceId: string;
  status: "queued" | "running" | "succeeded" | "failed" | "timed_out" | "cancelled" | "skipped" | "outcome_unknown";
  summary: string;
  scheduledAtMs: number;
  finishedAtMs: number | null;
  rehearsal: boolean;
  warningCount: number;
  late: boolean;
  failedChecks: number;
  timezone: string | null;
};

export type OutputOrigin = {
  key: string;
  occurrenceId: string;
  step: string | null;
  attempt: number;
  item: number | null;
  itemName: string | null;
  repeat: number;
};

export type OverviewPage = {
  automations: Array<Standing>;
  total: number;
  troubled: number;
  held: Array<HeldKernel>;
  late: number;
  withFailedChecks: number;
  removed: number;
  removedRunning: number;
  nowMs: number;
  nextCursor: string | null;
};

export type Pack = {
  key: string;
  title: string | null;
  path: string;
  enabled: boolean;
  importedAtMs: number;
  automations: Array<string>;
};

export type PackDifference = {
  kind: "tool" | "workflow" | "automation";
  name: string;
  change: "added" | "changed" | "unchanged" | "unlisted" | "adopted" | "detached";
  diff: string | null;
  note: string | null;
};

export type PackImport = {
  key: string;
  dryRun: boolean;
  changed: boolean;
  differences: Array<PackDifference>;
  diagnostics: Array<Diagnostic>;
  planHash: string | null;
  detached: boolean;
};

export type PackPage = {
  packs: Array<Pack>;
  nextCursor: string | null;
};

export type Parameter = {
  name: string;
  type: string | null;
  default: unknown;
  defaultSource: string | null;
  required: boolean;
  help: string | null;
  valueSchema: Record<string, unknown>;
};

export type PathChange = {
  field: string;
  before: string;
  after: string;
};

export type Policy = {
  overlap?: "skip" | "queue" | null;
  misfire?: "once" | "skip" | null;
  retry?: Retry | null;
  onUnknownOutcome?: "pause" | "continue" | null;
  pauseAfterFailures?: number | null;
  keep?: Keep | null;
  deadline?: string | null;
  holdOnFailure?: string | null;
  startWithin?: string | null;
};

export type Preview = {
  valid: boolean;
  diagnostics: Array<Diagnostic>;
  definition: Record<string, unknown> | null;
  contentHash: string | null;
  target: NotebookTarget | WorkflowTarget | ToolTarget | PromptTarget | null;
  description: string | null;
  upcoming: Array<Slot>;
  holidays: Array<Holiday>;
  resolvedInputs: Record<string, unknown> | null;
  matches: boolean | null;
};

export type Progress = {
  cell: number;
  cells: number;
};

export type Prompt = {
  path: string;
  text: string;
  characterCount: number;
  truncated: boolean;
};

export type PromptAction = {
  model: string;
  thinkingLevel?: "off" | "minimal" | "low" | "medium" | "high" | "xhigh" | "max" | null;
  tools?: Array<"read_files" | "read_history" | "run_python" | "jupyter_automation">;
  limits?: Limits;
  formats?: Array<"html" | "report" | "pdf"> | "html" | "report" | "pdf";
  type: "prompt.run";
  inputs?: Record<string, unknown>;
  scheduleInputs?: Record<string, "scheduledAt" | "scheduledDate" | "previousScheduledAt" | "lastSucceededScheduledAt">;
  eventInputs?: Record<string, string>;
  timeoutSeconds?: number;
};

export type PromptTarget = {
  commit: string | null;
  dirty: boolean | null;
  type: "prompt";
  model: string;
  path: string;
  hash: string;
};

export type Purged = {
  key: string;
  occurrences: number;
  files: number;
};

export type PurgedVersions = {
  key: string;
  purged: Array<string>;
  kept: Record<string, string>;
};

export type Readable = {
  name: string;
  value: unknown;
};

export type RenamePreview = {
  automations: Array<Renaming>;
  manifests: Array<ManifestRenaming>;
};

export type Renaming = {
  key: string;
  activationId: string;
  revisionId: string;
  contentHash: string;
  stateVersion: number;
  effectiveStatus: "removed" | "source_disabled" | "paused" | "completed" | "dependency_blocked" | "active";
  title: string | null;
  pack: string | null;
  changes: Array<PathChange>;
  patch: Record<string, unknown>;
};

export type Renderer = {
  script: string;
  style: string;
};

export type Resource = {
  type: string;
  key: string;
};

export type Resources = {
  memory?: string | null;
  cpus?: number | null;
};

export type Result = {
  parts: Array<ResultPart>;
  truncated: boolean;
  failingSource: string | null;
  error: RunError | null;
  edited: boolean;
  renderers: Array<"bokeh" | "charts" | "math" | "mermaid" | "plotly" | "vega">;
};

export type ResultPart = {
  kind: "text" | "html" | "image";
  content: string;
  text: string | null;
};

export type Retry = {
  attempts: number;
  delay?: string;
};

export type Rule = {
  key: string;
  title?: string | null;
  trigger: CronTrigger | IntervalTrigger | OnceTrigger | EventTrigger | ManualTrigger;
  action: NotebookAction | WorkflowAction | ToolAction | PromptAction;
  policy?: Policy;
  checks?: Array<Check | string> | Check | string | null;
  notify?: Array<Notify>;
  resource?: Resource | null;
};

export type RunError = {
  name: string;
  message: string;
  cell: number | null;
  step: string | null;
  item: number | null;
};

export type RunSource = {
  path: string | null;
  cells: Array<SourceCell>;
  failingCell: number | null;
  note: string | null;
  warnings: Array<string>;
};

export type SavedEdits = {
  sourcePath: string;
  edits: Array<CellEdit>;
  leftOut: number;
  fromCell: number | null;
  dryRun: boolean;
  planHash: string;
};

export type SavedFile = {
  name: string;
  path: string;
  bytes: number;
};

export type SavedWorkflow = {
  path: string;
  textHash: string;
};

export type SiteLimits = {
  minInterval: string | null;
  maxAutomations: number | null;
  maxRun: string | null;
  maxMemory: string | null;
};

export type SkippedEvent = {
  name: string;
  fields: Record<string, string>;
  causes: Array<string>;
  outputs: Record<string, unknown>;
  occurrenceId: string | null;
  status: "queued" | "running" | "succeeded" | "failed" | "timed_out" | "cancelled" | "skipped" | "outcome_unknown" | null;
};

export type SkippedSlots = {
  count: number;
  fromMs: number;
  toMs: number;
};

export type Slot = {
  scheduledAtMs: number;
  scheduledAt: string;
};

export type Source = {
  type: "local" | "pack";
  pack: string | null;
};

export type SourceCell = {
  id: string | null;
  source: string;
};

export type Standing = {
  key: string;
  activationId: string;
  revisionId: string;
  contentHash: string;
  stateVersion: number;
  effectiveStatus: "removed" | "source_disabled" | "paused" | "completed" | "dependency_blocked" | "active";
  title: string | null;
  description: string;
  statusMessage: string | null;
  definition: Record<string, unknown>;
  source: Source;
  nextDueAtMs: number | null;
  failures: number;
  late: boolean;
  failedChecks: number;
  limitNotes: Array<string>;
  attention: Attention | null;
  lastOccurrence: Occurrence | null;
  recent: Array<Outcome>;
};

export type State = {
  stateVersion: number;
  state: Record<string, unknown>;
};

export type StateVersion = {
  stateVersion: number;
};

export type Status = {
  health: "ok" | "degraded" | "stalled" | "disabled";
  problems: Array<string>;
  engineEnabled: boolean;
  internalTimer: boolean;
  lastTickAtMs: number | null;
  running: number | null;
  queued: number | null;
  maxConcurrentRuns: number;
  store: string;
  version: string;
  owner: string;
  workspace: string;
  channels: Array<string>;
  executors: Array<string>;
  unservedWorkspaces: Array<UnservedWorkspace>;
  stopsWithServer: boolean;
  serveCommand: string | null;
  limits: SiteLimits | null;
  suspension: Suspension | null;
};

export type Step = {
  reason: string | null;
  summary: string;
  attempt: number;
  repeat: number;
  startedAtMs: number | null;
  finishedAtMs: number | null;
  error: RunError | null;
  outputPath: string | null;
  usage: Usage | null;
  executor: string | null;
  executorJobId: string | null;
  inClusterQueue: boolean;
  held: Held | null;
  target: NotebookTarget | WorkflowTarget | ToolTarget | PromptTarget | null;
  progress: Progress | null;
  inputs: Record<string, unknown>;
  outputs: Record<string, unknown>;
  formatPaths: Record<string, string>;
  peakMemoryBytes: number | null;
  prompt: string | null;
  traceback: string | null;
  logs: string | null;
  warnings: Array<string>;
  files: Array<SavedFile>;
  cellTimings: Array<CellTiming>;
  attempts: Array<Attempt>;
  continued: Continued | null;
  memoryLimitedBy: "cgroup" | "watching" | null;
  released: string | null;
  kind: string;
  status: "waiting" | "queued" | "running" | "succeeded" | "failed" | "timed_out" | "cancelled" | "skipped" | "outcome_unknown";
  condition: Condition | null;
  retryAtMs: number | null;
  id: string;
  needs: Array<string>;
  itemCounts: Record<string, number> | null;
};

export type StepChange = {
  field: string;
  before: string;
  after: string;
  step: string;
};

export type StepPair = {
  id: string;
  status: "waiting" | "queued" | "running" | "succeeded" | "failed" | "timed_out" | "cancelled" | "skipped" | "outcome_unknown" | null;
  otherStatus: "waiting" | "queued" | "running" | "succeeded" | "failed" | "timed_out" | "cancelled" | "skipped" | "outcome_unknown" | null;
  durationMs: number | null;
  otherDurationMs: number | null;
};

export type StepSource = {
  path: string;
  outputs: Array<string>;
};

export type SuggestedKey = {
  key: string;
};

export type SuggestedSteps = {
  path: string;
  steps: Array<Record<string, unknown>>;
};

export type Suspension = {
  reason: string;
  sinceMs: number;
};

export type Targets = {
  notebooks: Array<string>;
  kernels: Array<Kernel>;
  workflows: Array<string>;
  tools: Array<string>;
  manifests: Array<string>;
};

export type ToolAction = {
  type: "user_tool.run";
  toolId: string;
  toolAction: string;
  revision?: string | number | null;
  cwd: string;
  inputs?: Record<string, unknown>;
  scheduleInputs?: Record<string, "scheduledAt" | "scheduledDate" | "previousScheduledAt" | "lastSucceededScheduledAt">;
  eventInputs?: Record<string, string>;
  timeoutSeconds?: number | null;
};

export type ToolChange = {
  title: string | null;
  contentHash: string;
  folder: string;
  pack: string | null;
  publishedAtMs: number;
  status: "active" | "retired" | "source_disabled";
  isDefault: boolean;
  toolId: string;
  revision: string;
  changed: boolean;
};

export type ToolDetail = {
  title: string | null;
  contentHash: string;
  folder: string;
  pack: string | null;
  publishedAtMs: number;
  status: "active" | "retired" | "source_disabled";
  isDefault: boolean;
  toolId: string;
  revision: string;
  command: Array<string>;
  protocol: string;
  timeoutSeconds: number;
  files: Array<string>;
  actions: Array<Record<string, unknown>>;
  revisions: Array<string>;
};

export type ToolPage = {
  tools: Array<ToolRelease>;
  nextCursor: string | null;
};

export type ToolRelease = {
  title: string | null;
  contentHash: string;
  folder: string;
  pack: string | null;
  publishedAtMs: number;
  status: "active" | "retired" | "source_disabled";
  isDefault: boolean;
  toolId: string;
  revision: string;
};

export type ToolTarget = {
  commit: string | null;
  dirty: boolean | null;
  type: "tool";
  toolId: string;
  revision: string;
  action: string;
  hash: string;
};

export type UnavailableChannel = {
  name: string;
  reason: string;
  isStored: boolean;
  usedBy: Array<string>;
};

export type Unknown = {
  aspect: "target" | "inputs" | "cells" | "modules" | "packages" | "outputs";
  why: string;
  steps: Array<string>;
};

export type UnservedWorkspace = {
  root: string;
  schedules: number;
  command: string;
};

export type UpcomingSlot = {
  key: string | null;
  title: string | null;
  scheduledAtMs: number;
  timezone: string | null;
  count: number;
  lastAtMs: number | null;
};

export type Usage = {
  requests: number;
  inputTokens: number;
  outputTokens: number;
};

export type Validation = {
  valid: boolean;
  diagnostics: Array<Diagnostic>;
  definition: Record<string, unknown> | null;
  contentHash: string | null;
};

export type WarmedUp = {
  couldRun: boolean;
};

export type Workdays = {
  holidays?: Array<string> | string;
  closed?: Array<string> | string;
  weekend?: Array<"mon" | "tue" | "wed" | "thu" | "fri" | "sat" | "sun"> | "mon" | "tue" | "wed" | "thu" | "fri" | "sat" | "sun";
  otherwise?: "skip" | "next" | "previous";
  nth?: number | null;
};

export type WorkflowAction = {
  type: "workflow.start";
  workflow: WorkflowChoice;
  environment?: string | null;
  git?: Git | null;
  envFile?: string | null;
  resources?: Resources | null;
  inputs?: Record<string, unknown>;
  scheduleInputs?: Record<string, "scheduledAt" | "scheduledDate" | "previousScheduledAt" | "lastSucceededScheduledAt">;
  eventInputs?: Record<string, string>;
  strict?: boolean;
  timeoutSeconds?: number;
  executor?: string | null;
};

export type WorkflowChange = {
  title: string | null;
  contentHash: string;
  folder: string;
  pack: string | null;
  publishedAtMs: number;
  status: "active" | "retired" | "source_disabled";
  isDefault: boolean;
  key: string;
  version: string;
  changed: boolean;
  diagnostics: Array<Diagnostic>;
};

export type WorkflowChoice = {
  path?: string | null;
  key?: string | null;
  version?: string | null;
};

export type WorkflowDetail = {
  title: string | null;
  contentHash: string;
  folder: string;
  pack: string | null;
  publishedAtMs: number;
  status: "active" | "retired" | "source_disabled";
  isDefault: boolean;
  key: string;
  version: string;
  inputs: Record<string, Record<string, unknown>>;
  steps: Array<Record<string, unknown>>;
  versions: Array<string>;
};

export type WorkflowInspection = {
  path: string;
  valid: boolean;
  diagnostics: Array<Diagnostic>;
  title: string | null;
  inputs: Record<string, Record<string, unknown>>;
  steps: Array<Record<string, unknown>>;
  sources: Record<string, StepSource>;
  savedText: string | null;
  textHash: string | null;
};

export type WorkflowPage = {
  workflows: Array<WorkflowRelease>;
  nextCursor: string | null;
};

export type WorkflowRelease = {
  title: string | null;
  contentHash: string;
  folder: string;
  pack: string | null;
  publishedAtMs: number;
  status: "active" | "retired" | "source_disabled";
  isDefault: boolean;
  key: string;
  version: string;
};

export type WorkflowTarget = {
  commit: string | null;
  dirty: boolean | null;
  type: "workflow";
  key: string;
  version: string;
  hash: string;
  path: string | null;
};

export interface Operations {
  /** Check a declaration and its target, without saving or running anything. */
  validate: {
    params: {
      definition?: Record<string, unknown> | null;
      definitionYaml?: string | null;
      prompt?: string | null;
    };
    result: Validation;
  };
  /** Validate a declaration, and show its schedule in words, next slots and inputs. */
  preview: {
    params: {
      definition?: Record<string, unknown> | null;
      definitionYaml?: string | null;
      prompt?: string | null;
      count?: number;
      afterMs?: number | null;
      sampleEvent?: Record<string, string> | null;
    };
    result: Preview;
  };
  /** Create an automation from a declaration, or replace its declaration. */
  apply: {
    params: {
      definition?: Record<string, unknown> | null;
      definitionYaml?: string | null;
      prompt?: string | null;
      clientRequestId: string;
      expectedActivationId?: string | null;
      expectedContentHash?: string | null;
      expectedPromptHash?: string | null;
      recreate?: boolean;
      paused?: boolean;
    };
    result: Acknowledgement;
  };
  /** Change some fields of a declaration, or its prompt. */
  update: {
    params: {
      key: string;
      expectedActivationId: string;
      clientRequestId: string;
      expectedContentHash: string;
      patch?: Record<string, unknown> | null;
      prompt?: string | null;
      expectedPromptHash?: string | null;
    };
    result: Acknowledgement;
  };
  /** Show an automation: its declaration, status, next slot and last occurrence. */
  get: {
    params: {
      key: string;
    };
    result: AutomationDetail;
  };
  /** List automations by key. Removed ones appear only when asked for. */
  list: {
    params: {
      limit?: number;
      cursor?: string | null;
      status?: "removed" | "source_disabled" | "paused" | "completed" | "dependency_blocked" | "active" | null;
    };
    result: AutomationPage;
  };
  /** Skip new slots and hold the queue. Started work goes on. */
  pause: {
    params: {
      key: string;
      expectedActivationId: string;
      clientRequestId: string;
    };
    result: Acknowledgement;
  };
  /** End a pause. Slots that passed are not made up. */
  resume: {
    params: {
      key: string;
      expectedActivationId: string;
      clientRequestId: string;
      acknowledgeOccurrenceId?: string | null;
    };
    result: Acknowledgement;
  };
  /** Start no more of an automation's runs. Its history stays. */
  remove: {
    params: {
      key: string;
      expectedActivationId: string;
      clientRequestId: string;
      cancelRunning?: boolean;
    };
    result: Acknowledgement;
  };
  /** Delete a removed automation's history and output files. */
  purge: {
    params: {
      key: string;
      expectedActivationId: string;
      clientRequestId: string;
    };
    result: Purged;
  };
  /** Read the state that an automation keeps between runs. */
  get_state: {
    params: {
      key: string;
      expectedActivationId: string;
    };
    result: State;
  };
  /** Give the state and the slots that have run, for a pack to carry. */
  export_state: {
    params: {
      key: string;
    };
    result: ExportedState;
  };
  /** Replace an automation's state. */
  checkpoint: {
    params: {
      key: string;
      expectedActivationId: string;
      clientRequestId: string;
      expectedStateVersion: number;
      state: Record<string, unknown>;
    };
    result: StateVersion;
  };
  /** Run an automation now, even a paused one. Its cadence is left alone. */
  run: {
    params: {
      key: string;
      clientRequestId: string;
      causedBy?: string | null;
      inputs?: Record<string, unknown> | null;
      eventFields?: Record<string, string> | null;
      rehearsal?: boolean;
      waitSeconds?: number;
    };
    result: OneOccurrence;
  };
  /** Cancel a queued or running occurrence. */
  cancel: {
    params: {
      key: string;
      clientRequestId: string;
      occurrenceId: string;
    };
    result: OneOccurrence;
  };
  /** Run an unsuccessful occurrence again. A workflow keeps the steps that succeeded. */
  retry_occurrence: {
    params: {
      key: string;
      clientRequestId: string;
      occurrenceId: string;
      waitSeconds?: number;
    };
    result: OneOccurrence;
  };
  /** Make a failed run's held kernel one of this server's, with a notebook for it. */
  attach_kernel: {
    params: {
      key: string;
      occurrenceId: string;
      step?: string | null;
      item?: number | null;
    };
    result: AttachedKernel;
  };
  /** Write the cell edits of a held kernel's working copy into its source notebook. */
  save_edits: {
    params: {
      key: string;
      occurrenceId: string;
      step?: string | null;
      item?: number | null;
      clientRequestId: string;
      dryRun?: boolean;
      expectedPlanHash?: string | null;
    };
    result: SavedEdits;
  };
  /** Run the saved notebook in its held kernel, from the cell that failed. */
  continue_occurrence: {
    params: {
      key: string;
      occurrenceId: string;
      step?: string | null;
      item?: number | null;
      clientRequestId: string;
      fromCell?: number | null;
      waitSeconds?: number;
    };
    result: OneOccurrence;
  };
  /** End a held kernel. */
  release_kernel: {
    params: {
      key: string;
      occurrenceId: string;
      step?: string | null;
      item?: number | null;
      clientRequestId: string;
    };
    result: OneOccurrence;
  };
  /** Send a prompt's conversation another message. The answer is a new occurrence. */
  continue_conversation: {
    params: {
      key: string;
      clientRequestId: string;
      causedBy?: string | null;
      occurrenceId: string;
      message: string;
      waitSeconds?: number;
    };
    result: OneOccurrence;
  };
  /** Run a schedule's past slots in a range, oldest first. */
  backfill: {
    params: {
      key: string;
      expectedActivationId: string;
      clientRequestId: string;
      fromMs: number;
      toMs: number;
      dryRun?: boolean;
      parallel?: number;
      expectedPlanHash?: string | null;
    };
    result: Backfill;
  };
  /** Cancel the rest of a backfill. */
  cancel_backfill: {
    params: {
      key: string;
      clientRequestId: string;
    };
    result: Cancelled;
  };
  /** Announce an event, and queue an occurrence of each automation that it matches. */
  emit: {
    params: {
      clientRequestId: string;
      causedBy?: string | null;
      event: string;
      fields?: Record<string, string>;
    };
    result: Emitted;
  };
  /** List an automation's history, newest first, or show one occurrence in detail. */
  occurrences: {
    params: {
      key: string;
      limit?: number;
      cursor?: string | null;
      occurrenceId?: string | null;
      status?: "queued" | "running" | "succeeded" | "failed" | "timed_out" | "cancelled" | "skipped" | "outcome_unknown" | null;
      waitSeconds?: number;
    };
    result: OccurrencePage;
  };
  /** List the history of all automations, latest slot first. */
  list_occurrences: {
    params: {
      limit?: number;
      cursor?: string | null;
      status?: "queued" | "running" | "succeeded" | "failed" | "timed_out" | "cancelled" | "skipped" | "outcome_unknown" | null;
    };
    result: History;
  };
  /** List the items of a step with forEach. */
  list_items: {
    params: {
      limit?: number;
      cursor?: string | null;
      key: string;
      occurrenceId: string;
      step: string;
      status?: "waiting" | "queued" | "running" | "succeeded" | "failed" | "timed_out" | "cancelled" | "skipped" | "outcome_unknown" | null;
    };
    result: ItemPage;
  };
  /** Show an executed notebook's prose and outputs. Its HTML is not sanitised. */
  get_result: {
    params: {
      key: string;
      occurrenceId: string;
      step?: string | null;
      attempt?: number | null;
      item?: number | null;
      repeat?: number | null;
      live?: boolean;
    };
    result: Result;
  };
  /** Show what differs between two runs, what is the same, and what is unknown. */
  compare: {
    params: {
      key: string;
      occurrenceId: string;
      otherOccurrenceId?: string | null;
    };
    result: Comparison;
  };
  /** Give the script or the font that draws a result's charts or formulas. */
  get_renderer: {
    params: {
      key: string;
      occurrenceId: string;
      step?: string | null;
      attempt?: number | null;
      item?: number | null;
      repeat?: number | null;
      renderer: "bokeh" | "charts" | "math" | "mermaid" | "plotly" | "vega";
    };
    result: Renderer;
  };
  /** Show which file to edit before a retry, and whether a retry would run the edit. */
  get_source: {
    params: {
      key: string;
      occurrenceId: string;
      step?: string | null;
      attempt?: number | null;
      item?: number | null;
      repeat?: number | null;
    };
    result: RunSource;
  };
  /** Find the occurrence that made an executed notebook. */
  locate_output: {
    params: {
      path: string;
    };
    result: OutputOrigin;
  };
  /** Search the automations, with their recent outcomes. Troubled ones come first. */
  overview: {
    params: {
      limit?: number;
      cursor?: string | null;
      search?: string;
      under?: string | null;
      withSteps?: boolean;
      removed?: boolean;
    };
    result: OverviewPage;
  };
  /** List the next slots of all active automations, of one, or of a draft's trigger. */
  upcoming: {
    params: {
      key?: string | null;
      trigger?: Record<string, unknown> | null;
      limit?: number;
      afterMs?: number | null;
      month?: string | null;
      timezone?: string;
      day?: string | null;
      fold?: boolean;
      cursor?: string | null;
    };
    result: Agenda;
  };
  /** List notebooks and manifests, up to 1,000 each, and kernels, workflows and tools. */
  list_targets: {
    params: Record<string, never>;
    result: Targets;
  };
  /** Start whatever is due now, for an outside timer. */
  due: {
    params: Record<string, never>;
    result: Due;
  };
  /** Show the engine's health and load. */
  status: {
    params: Record<string, never>;
    result: Status;
  };
  /** Check the store, engine, kernels, channels and disk, with a remedy for each fault. */
  doctor: {
    params: Record<string, never>;
    result: Checkup;
  };
  /** Show a notebook's parameters and kernel. */
  inspect_notebook: {
    params: {
      path: string;
    };
    result: NotebookInspection;
  };
  /** Give a free key for a new automation, named after its target. */
  suggest_key: {
    params: {
      definition: Record<string, unknown>;
    };
    result: SuggestedKey;
  };
  /** Get ready for a run of a declaration, so that one would start at once. */
  warm_up: {
    params: {
      definition: Record<string, unknown>;
    };
    result: WarmedUp;
  };
  /** Show how declarations must change after a rename or move. */
  preview_rename: {
    params: {
      fromPath: string;
      toPath: string;
    };
    result: RenamePreview;
  };
  /** List the countries, subdivisions and markets whose holidays are known. */
  list_holidays: {
    params: {
      search?: string;
    };
    result: HolidayLists;
  };
  /** Show how some checks would have judged an automation's recent runs. */
  preview_checks: {
    params: {
      key: string;
      checks?: Array<string | Record<string, unknown>> | null;
      limit?: number;
    };
    result: ChecksPreview;
  };
  /** List the notification channels, and the automations that use each. */
  list_channels: {
    params: Record<string, never>;
    result: ChannelList;
  };
  /** Add a notification channel, or replace its URL. */
  set_channel: {
    params: {
      clientRequestId: string;
      name: string;
      url: string;
    };
    result: ChannelSet;
  };
  /** Remove a channel that no automation uses. */
  remove_channel: {
    params: {
      clientRequestId: string;
      name: string;
    };
    result: ChannelRemoved;
  };
  /** Show what a declaration's notification would send. */
  preview_message: {
    params: {
      definition?: Record<string, unknown> | null;
      definitionYaml?: string | null;
      prompt?: string | null;
      index?: number;
    };
    result: MessagePreview;
  };
  /** Send a test message to a notification channel. */
  test_channel: {
    params: {
      channel: string;
    };
    result: ChannelTest;
  };
  /** Bring automations along after their workspace's folder has moved. */
  move_workspace: {
    params: {
      clientRequestId: string;
      fromRoot: string;
    };
    result: Moved;
  };
  /** Check a workflow's manifest, and show its steps. */
  inspect_workflow: {
    params: {
      path: string;
      text?: string | null;
    };
    result: WorkflowInspection;
  };
  /** Give a workflow's step for each of some notebooks. */
  suggest_steps: {
    params: {
      notebooks?: Array<string>;
      path?: string | null;
      text?: string | null;
    };
    result: SuggestedSteps;
  };
  /** Write a workflow's manifest, unless it has changed. */
  save_workflow: {
    params: {
      clientRequestId: string;
      path: string;
      text: string;
      expectedTextHash?: string | null;
    };
    result: SavedWorkflow;
  };
  /** Freeze a workflow, or a lone notebook, as a version. */
  publish_workflow: {
    params: {
      clientRequestId: string;
      path: string;
      key?: string | null;
      version?: string | null;
    };
    result: WorkflowChange;
  };
  /** List the workflow versions, in the order of publishing. */
  list_workflows: {
    params: {
      limit?: number;
      cursor?: string | null;
      newestFirst?: boolean;
    };
    result: WorkflowPage;
  };
  /** Show a workflow's inputs and steps. */
  describe_workflow: {
    params: {
      key: string;
      version?: string | null;
    };
    result: WorkflowDetail;
  };
  /** Stop a workflow version from starting again. */
  retire_workflow: {
    params: {
      clientRequestId: string;
      key: string;
      version: string;
    };
    result: WorkflowChange;
  };
  /** Delete published versions that nothing uses. */
  purge_workflow: {
    params: {
      clientRequestId: string;
      key: string;
      version?: string | null;
    };
    result: PurgedVersions;
  };
  /** Freeze a command and its files as a revision of a user tool. */
  install_tool: {
    params: {
      clientRequestId: string;
      path: string;
    };
    result: ToolChange;
  };
  /** List the tool revisions, in the order of installing. */
  list_tools: {
    params: {
      limit?: number;
      cursor?: string | null;
      newestFirst?: boolean;
    };
    result: ToolPage;
  };
  /** Show a tool's command, limit and actions. */
  describe_tool: {
    params: {
      toolId: string;
      revision?: string | number | null;
    };
    result: ToolDetail;
  };
  /** Stop a tool revision from starting again. */
  retire_tool: {
    params: {
      clientRequestId: string;
      toolId: string;
      revision: string | number;
    };
    result: ToolChange;
  };
  /** Import a folder's tools, workflows and automations: all of them, or none. */
  import_pack: {
    params: {
      clientRequestId: string;
      path: string;
      dryRun?: boolean;
      expectedPlanHash?: string | null;
      adopt?: boolean;
      detach?: boolean;
      paused?: boolean;
    };
    result: PackImport;
  };
  /** List the imported packs. */
  list_packs: {
    params: {
      limit?: number;
      cursor?: string | null;
    };
    result: PackPage;
  };
  /** Let a pack's automations, workflows and tools run again. */
  enable_pack: {
    params: {
      clientRequestId: string;
      key: string;
    };
    result: Pack;
  };
  /** Stop a pack's automations, workflows and tools from starting. */
  disable_pack: {
    params: {
      clientRequestId: string;
      key: string;
    };
    result: Pack;
  };
}

export const API_PATH = "automation/api/v1";

/** The operations that take a request id. */
export const CHANGES: ReadonlyArray<keyof Operations> = ["apply", "update", "pause", "resume", "remove", "purge", "checkpoint", "run", "cancel", "retry_occurrence", "save_edits", "continue_occurrence", "release_kernel", "continue_conversation", "backfill", "cancel_backfill", "emit", "set_channel", "remove_channel", "move_workspace", "save_workflow", "publish_workflow", "retire_workflow", "purge_workflow", "install_tool", "retire_tool", "import_pack", "enable_pack", "disable_pack"];

export const RUNS_FOLDER = "automations/runs" as const;

export const KEY_PATTERN = "^[a-z0-9][a-z0-9._:-]{0,199}$" as const;

export const UNFINISHED = ["queued", "running"] as const;

export const FAILURES = ["failed", "timed_out", "outcome_unknown"] as const;

export const ENDINGS = ["succeeded", "failed", "timed_out", "cancelled", "outcome_unknown"] as const;

export const RETRY_DELAY = "1m" as const;

export const EVENT_FIELDS: Record<string, string[]> = {"task.created": ["taskId", "taskKey", "projectId", "projectKey", "status"], "occurrence.finished": ["key", "occurrenceId", "status", "outputPath", "cause", "scheduledAt", "scheduledDate"], "file.changed": ["path", "name", "absolutePath"]};

/** By the types of the trigger and the action. */
export const DEFAULTS: Record<string, Record<string, object>> = {
  "cron notebook.run": {"trigger": {}, "action": {"inputs": {}, "scheduleInputs": {}, "eventInputs": {}, "secretInputs": {}, "env": {}, "formats": [], "strict": false, "timeoutSeconds": 21600}, "policy": {"overlap": "skip", "misfire": "once", "onUnknownOutcome": "continue", "keep": {"count": 100}}},
  "cron workflow.start": {"trigger": {}, "action": {"inputs": {}, "scheduleInputs": {}, "eventInputs": {}, "strict": false, "timeoutSeconds": 21600}, "policy": {"overlap": "skip", "misfire": "once", "keep": {"count": 100}}},
  "cron user_tool.run": {"trigger": {}, "action": {"inputs": {}, "scheduleInputs": {}, "eventInputs": {}}, "policy": {"overlap": "skip", "misfire": "once", "onUnknownOutcome": "pause", "keep": {"count": 100}}},
  "cron prompt.run": {"trigger": {}, "action": {"tools": [], "limits": {"requests": 20, "tokens": 200000}, "formats": [], "inputs": {}, "scheduleInputs": {}, "eventInputs": {}, "timeoutSeconds": 900}, "policy": {"overlap": "skip", "misfire": "once", "onUnknownOutcome": "continue", "keep": {"count": 100}}},
  "interval notebook.run": {"trigger": {}, "action": {"inputs": {}, "scheduleInputs": {}, "eventInputs": {}, "secretInputs": {}, "env": {}, "formats": [], "strict": false, "timeoutSeconds": 21600}, "policy": {"overlap": "skip", "misfire": "once", "onUnknownOutcome": "continue", "keep": {"count": 100}}},
  "interval workflow.start": {"trigger": {}, "action": {"inputs": {}, "scheduleInputs": {}, "eventInputs": {}, "strict": false, "timeoutSeconds": 21600}, "policy": {"overlap": "skip", "misfire": "once", "keep": {"count": 100}}},
  "interval user_tool.run": {"trigger": {}, "action": {"inputs": {}, "scheduleInputs": {}, "eventInputs": {}}, "policy": {"overlap": "skip", "misfire": "once", "onUnknownOutcome": "pause", "keep": {"count": 100}}},
  "interval prompt.run": {"trigger": {}, "action": {"tools": [], "limits": {"requests": 20, "tokens": 200000}, "formats": [], "inputs": {}, "scheduleInputs": {}, "eventInputs": {}, "timeoutSeconds": 900}, "policy": {"overlap": "skip", "misfire": "once", "onUnknownOutcome": "continue", "keep": {"count": 100}}},
  "event notebook.run": {"trigger": {"match": {}, "settle": "5s"}, "action": {"inputs": {}, "scheduleInputs": {}, "eventInputs": {}, "secretInputs": {}, "env": {}, "formats": [], "strict": false, "timeoutSeconds": 21600}, "policy": {"overlap": "queue", "onUnknownOutcome": "continue", "keep": {"count": 100}}},
  "event workflow.start": {"trigger": {"match": {}, "settle": "5s"}, "action": {"inputs": {}, "scheduleInputs": {}, "eventInputs": {}, "strict": false, "timeoutSeconds": 21600}, "policy": {"overlap": "queue", "keep": {"count": 100}}},
  "event user_tool.run": {"trigger": {"match": {}, "settle": "5s"}, "action": {"inputs": {}, "scheduleInputs": {}, "eventInputs": {}}, "policy": {"overlap": "queue", "onUnknownOutcome": "pause", "keep": {"count": 100}}},
  "event prompt.run": {"trigger": {"match": {}, "settle": "5s"}, "action": {"tools": [], "limits": {"requests": 20, "tokens": 200000}, "formats": [], "inputs": {}, "scheduleInputs": {}, "eventInputs": {}, "timeoutSeconds": 900}, "policy": {"overlap": "queue", "onUnknownOutcome": "continue", "keep": {"count": 100}}},
  "manual notebook.run": {"trigger": {}, "action": {"inputs": {}, "scheduleInputs": {}, "eventInputs": {}, "secretInputs": {}, "env": {}, "formats": [], "strict": false, "timeoutSeconds": 21600}, "policy": {"overlap": "queue", "onUnknownOutcome": "continue", "keep": {"count": 100}}},
  "manual workflow.start": {"trigger": {}, "action": {"inputs": {}, "scheduleInputs": {}, "eventInputs": {}, "strict": false, "timeoutSeconds": 21600}, "policy": {"overlap": "queue", "keep": {"count": 100}}},
  "manual user_tool.run": {"trigger": {}, "action": {"inputs": {}, "scheduleInputs": {}, "eventInputs": {}}, "policy": {"overlap": "queue", "onUnknownOutcome": "pause", "keep": {"count": 100}}},
  "manual prompt.run": {"trigger": {}, "action": {"tools": [], "limits": {"requests": 20, "tokens": 200000}, "formats": [], "inputs": {}, "scheduleInputs": {}, "eventInputs": {}, "timeoutSeconds": 900}, "policy": {"overlap": "queue", "onUnknownOutcome": "continue", "keep": {"count": 100}}},
};

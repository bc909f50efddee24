CREATE TABLE workspaces (
    workspace_id TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    root TEXT NOT NULL,
    UNIQUE (owner, root)
);

CREATE TABLE automations (
    workspace_id TEXT NOT NULL,
    key TEXT NOT NULL,
    status TEXT NOT NULL,  -- Follows from removed, disabled, paused and blocked. Kept for its index.
    activation_id TEXT NOT NULL,
    revision_id TEXT NOT NULL,
    content_hash TEXT NOT NULL,
    definition TEXT NOT NULL,
    anchor_ms BIGINT NOT NULL,
    next_due_ms BIGINT,
    last_slot_ms BIGINT NOT NULL,
    last_position BIGINT NOT NULL,
    stretch_id TEXT,
    removed INTEGER NOT NULL,
    paused TEXT,
    blocked TEXT,
    unreadable INTEGER NOT NULL,
    attention_id TEXT,
    failures INTEGER NOT NULL,
    failures_at_resume INTEGER NOT NULL,
    last_started_ms BIGINT NOT NULL,
    last_success_ms BIGINT,
    state_version BIGINT NOT NULL,
    event TEXT,
    pack_key TEXT,
    unlisted INTEGER NOT NULL,
    disabled TEXT,
    executor TEXT,
    PRIMARY KEY (workspace_id, key)
);
CREATE INDEX automations_by_status ON automations (workspace_id, status, key);
CREATE INDEX automations_by_due ON automations (workspace_id, next_due_ms)
    WHERE next_due_ms IS NOT NULL AND unreadable = 0;
CREATE INDEX automations_blocked ON automations (workspace_id, key) WHERE blocked IS NOT NULL;
CREATE INDEX automations_by_event ON automations (workspace_id, event) WHERE event IS NOT NULL;
CREATE INDEX automations_by_pack ON automations (workspace_id, pack_key) WHERE pack_key IS NOT NULL;
CREATE INDEX automations_by_executor ON automations (workspace_id, executor) WHERE executor IS NOT NULL;

-- Large values stay out of the rows that every tick and page reads.
CREATE TABLE automation_documents (
    workspace_id TEXT NOT NULL,
    key TEXT NOT NULL,
    name TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (workspace_id, key, name)
);

CREATE TABLE revisions (
    workspace_id TEXT NOT NULL,
    key TEXT NOT NULL,
    revision_id TEXT NOT NULL,
    definition TEXT NOT NULL,
    PRIMARY KEY (workspace_id, key, revision_id)
);

CREATE TABLE occurrences (
    workspace_id TEXT NOT NULL,
    occurrence_id TEXT PRIMARY KEY,
    key TEXT NOT NULL,
    position BIGINT NOT NULL,  -- Orders a key's history, whatever the clock does.
    activation_id TEXT NOT NULL,
    revision_id TEXT NOT NULL,
    cause TEXT NOT NULL,
    scheduled_at_ms BIGINT NOT NULL,
    queued_at_ms BIGINT NOT NULL,
    status TEXT NOT NULL,
    reason TEXT,
    summary TEXT NOT NULL,
    one_off_inputs TEXT,
    skipped_count BIGINT,
    skipped_to_ms BIGINT,
    attempt INTEGER NOT NULL,
    false_starts INTEGER NOT NULL,
    not_before_ms BIGINT,
    started_at_ms BIGINT,
    finished_at_ms BIGINT,
    cancel_requested_ms BIGINT,
    claim TEXT,
    claim_host TEXT,
    lease_renewed_ms BIGINT,
    state_version BIGINT,
    report TEXT,
    files TEXT,
    lane INTEGER NOT NULL,
    parallel INTEGER NOT NULL,
    executor TEXT,
    event TEXT,
    asked_by TEXT,
    follow_up TEXT,
    timezone TEXT
);
CREATE UNIQUE INDEX occurrences_by_position ON occurrences (workspace_id, key, position);
CREATE INDEX occurrences_by_status ON occurrences (workspace_id, status, key, position);
CREATE INDEX occurrences_waiting ON occurrences (workspace_id, status, key, lane, position, not_before_ms, parallel)
    WHERE status = 'queued';
CREATE INDEX occurrences_side_by_side ON occurrences (workspace_id, status, key, position)
    WHERE status = 'queued' AND parallel > 1;
CREATE UNIQUE INDEX one_occurrence_a_slot ON occurrences (activation_id, scheduled_at_ms)
    WHERE cause = 'schedule';
CREATE UNIQUE INDEX one_running_an_automation ON occurrences (workspace_id, key)
    WHERE status = 'running' AND parallel = 1;
CREATE INDEX occurrences_with_files ON occurrences (workspace_id, key, position)
    WHERE files IS NOT NULL;

CREATE TABLE occurrence_details (
    occurrence_id TEXT PRIMARY KEY REFERENCES occurrences ON DELETE CASCADE,
    body TEXT NOT NULL
);

CREATE TABLE steps (
    workspace_id TEXT NOT NULL,
    row_id TEXT PRIMARY KEY,
    occurrence_id TEXT NOT NULL REFERENCES occurrences ON DELETE CASCADE,
    key TEXT NOT NULL,
    release_id TEXT NOT NULL,
    step_id TEXT NOT NULL,
    position INTEGER NOT NULL,
    kind TEXT NOT NULL,
    needs TEXT NOT NULL,
    attempt INTEGER NOT NULL,
    queued_at_ms BIGINT NOT NULL,
    status TEXT NOT NULL,
    reason TEXT,
    summary TEXT NOT NULL,
    false_starts INTEGER NOT NULL,
    started_at_ms BIGINT,
    finished_at_ms BIGINT,
    cancel_requested_ms BIGINT,
    claim TEXT,
    claim_host TEXT,
    lease_renewed_ms BIGINT,
    executor TEXT,
    fingerprint TEXT,
    result TEXT,
    UNIQUE (occurrence_id, position)
);
CREATE INDEX steps_by_status ON steps (workspace_id, status);

CREATE TABLE releases (
    workspace_id TEXT NOT NULL,
    release_id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    version TEXT NOT NULL,
    content_hash TEXT NOT NULL,
    manifest TEXT NOT NULL,
    folder TEXT NOT NULL,
    pack_key TEXT,
    position BIGINT NOT NULL,
    published_ms BIGINT NOT NULL,
    retired INTEGER NOT NULL,
    disabled INTEGER NOT NULL,
    UNIQUE (workspace_id, kind, name, version)
);
CREATE INDEX releases_in_order ON releases (workspace_id, kind, position);

CREATE TABLE release_files (
    release_id TEXT PRIMARY KEY REFERENCES releases ON DELETE CASCADE,
    body TEXT NOT NULL
);

CREATE TABLE packs (
    workspace_id TEXT NOT NULL,
    key TEXT NOT NULL,
    title TEXT,
    path TEXT NOT NULL,
    imported_ms BIGINT NOT NULL,
    enabled INTEGER NOT NULL,
    PRIMARY KEY (workspace_id, key)
);

CREATE TABLE seen_files (
    workspace_id TEXT NOT NULL,
    key TEXT NOT NULL,
    path TEXT NOT NULL,
    stamp TEXT NOT NULL,
    gone_ms BIGINT,
    PRIMARY KEY (workspace_id, key, path)
);

CREATE TABLE receipts (
    workspace_id TEXT NOT NULL,
    request_id TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    reply TEXT NOT NULL,
    created_ms BIGINT NOT NULL,
    PRIMARY KEY (workspace_id, request_id)
);
CREATE INDEX receipts_by_age ON receipts (workspace_id, created_ms);

CREATE TABLE notifications (
    workspace_id TEXT NOT NULL,
    notification_id TEXT PRIMARY KEY,
    key TEXT NOT NULL,
    occurrence_id TEXT,
    channel TEXT NOT NULL,
    event TEXT NOT NULL,
    title TEXT NOT NULL,
    body TEXT NOT NULL,
    output_path TEXT,
    attachment TEXT,
    merged_count INTEGER NOT NULL,
    release_ms BIGINT NOT NULL,
    next_attempt_ms BIGINT NOT NULL,
    status TEXT NOT NULL,
    attempts INTEGER NOT NULL,
    error TEXT
);
CREATE INDEX notifications_by_status ON notifications (workspace_id, status, next_attempt_ms);
CREATE INDEX notifications_by_key ON notifications (workspace_id, key, channel, release_ms);
CREATE INDEX notifications_by_occurrence ON notifications (occurrence_id);

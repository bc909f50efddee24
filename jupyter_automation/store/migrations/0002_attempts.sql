ALTER TABLE automations ADD COLUMN newest_position BIGINT NOT NULL DEFAULT 0;
ALTER TABLE automations ADD COLUMN latest_slot_ms BIGINT NOT NULL DEFAULT 0;
ALTER TABLE automations ADD COLUMN overlaps_in_a_row INTEGER NOT NULL DEFAULT 0;
ALTER TABLE automations ADD COLUMN failing_inputs TEXT;
UPDATE automations SET
    latest_slot_ms = COALESCE(last_success_ms, 0),
    newest_position = COALESCE((
        SELECT position FROM occurrences o
        WHERE o.workspace_id = automations.workspace_id AND o.key = automations.key
          AND o.status || '' IN ('succeeded', 'failed', 'timed_out', 'outcome_unknown')
          AND o.cause <> 'backfill' AND o.one_off_inputs IS NULL AND o.follow_up IS NULL
        ORDER BY position DESC LIMIT 1
    ), 0);

ALTER TABLE releases ADD COLUMN unlisted INTEGER NOT NULL DEFAULT 0;

ALTER TABLE notifications ADD COLUMN likeness TEXT NOT NULL DEFAULT '';
ALTER TABLE notifications ADD COLUMN warning TEXT;

-- The tables are made anew, since SQLite would copy one for each column that is dropped.
ALTER TABLE occurrences RENAME TO old_occurrences;
ALTER TABLE steps RENAME TO old_steps;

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
    not_before_ms BIGINT,
    finished_at_ms BIGINT,
    lane INTEGER NOT NULL,
    parallel INTEGER NOT NULL,
    event TEXT,
    asked_by TEXT,
    follow_up TEXT,
    timezone TEXT,
    rehearsal INTEGER NOT NULL,
    warning_count INTEGER NOT NULL,
    attempt_id TEXT
);

CREATE TABLE attempts (
    workspace_id TEXT NOT NULL,
    attempt_id TEXT PRIMARY KEY,
    occurrence_id TEXT NOT NULL REFERENCES occurrences ON DELETE CASCADE,
    key TEXT NOT NULL,
    number INTEGER NOT NULL,
    queued_at_ms BIGINT NOT NULL,
    step_id TEXT NOT NULL,
    item INTEGER NOT NULL,
    repeat INTEGER NOT NULL,
    not_before_ms BIGINT,
    item_count INTEGER,
    kind TEXT,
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
    time_left_ms BIGINT,
    executor TEXT,
    executor_job_id TEXT,
    state_version BIGINT,
    fingerprint TEXT,
    snapshot TEXT,
    files TEXT,
    report TEXT,
    detail TEXT  -- Last, so that a page of history need not read past it.
);

CREATE TABLE steps (
    workspace_id TEXT NOT NULL,
    occurrence_id TEXT NOT NULL REFERENCES occurrences ON DELETE CASCADE,
    step_id TEXT NOT NULL,
    position INTEGER NOT NULL,
    needs TEXT NOT NULL,
    release_id TEXT NOT NULL,
    attempt_id TEXT PRIMARY KEY,
    UNIQUE (occurrence_id, step_id)
);

CREATE TABLE items (
    workspace_id TEXT NOT NULL,
    occurrence_id TEXT NOT NULL REFERENCES occurrences ON DELETE CASCADE,
    step_id TEXT NOT NULL,
    position INTEGER NOT NULL,
    attempt_id TEXT PRIMARY KEY,
    value TEXT NOT NULL,
    UNIQUE (occurrence_id, step_id, position)
);

INSERT INTO occurrences SELECT
    workspace_id, occurrence_id, key, position, activation_id, revision_id, cause, scheduled_at_ms,
    queued_at_ms, status, reason, summary, one_off_inputs, skipped_count, skipped_to_ms, attempt,
    not_before_ms, finished_at_ms, lane, parallel, event, asked_by, follow_up, timezone,
    0, 0, CASE WHEN report IS NOT NULL THEN occurrence_id || '.' || attempt END
FROM old_occurrences;

INSERT INTO attempts SELECT
    workspace_id, o.occurrence_id || '.' || attempt, o.occurrence_id, key, attempt, queued_at_ms,
    '', 0, 0, NULL, NULL, NULL, status, reason, summary, false_starts, started_at_ms, finished_at_ms,
    cancel_requested_ms, claim, claim_host, lease_renewed_ms, NULL, executor, NULL, state_version,
    NULL, NULL, files, report, body
FROM old_occurrences o LEFT JOIN occurrence_details d ON d.occurrence_id = o.occurrence_id
WHERE report IS NOT NULL;

-- The files of a workflow's steps stay listed with its last attempt, and are pruned together.
INSERT INTO attempts SELECT
    s.workspace_id, s.occurrence_id || '.' || s.attempt || '.' || step_id, s.occurrence_id, s.key,
    s.attempt, s.queued_at_ms, step_id, 0, 0, NULL, NULL, kind, s.status, s.reason, s.summary, s.false_starts,
    s.started_at_ms, s.finished_at_ms, s.cancel_requested_ms, s.claim, s.claim_host,
    s.lease_renewed_ms, NULL, s.executor, NULL, state_version, fingerprint, NULL,
    CASE WHEN files IS NOT NULL THEN '{}' END, result, NULL
FROM old_steps s JOIN old_occurrences o ON o.occurrence_id = s.occurrence_id;

INSERT INTO steps SELECT
    workspace_id, occurrence_id, step_id, position, needs, release_id,
    occurrence_id || '.' || attempt || '.' || step_id
FROM old_steps;

DROP TABLE old_steps;
DROP TABLE occurrence_details;
DROP TABLE old_occurrences;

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
CREATE UNIQUE INDEX attempts_in_order ON attempts (occurrence_id, number, step_id, item, repeat);
CREATE INDEX attempts_under_way ON attempts (workspace_id) WHERE status IN ('queued', 'running');
CREATE INDEX attempts_with_files ON attempts (workspace_id, key, occurrence_id) WHERE files IS NOT NULL;
-- The condition always holds. It keeps the engine's queries, which lack it, on the indexes above.
CREATE INDEX occurrences_by_time ON occurrences (workspace_id, status, scheduled_at_ms, occurrence_id)
    WHERE position > 0;

CREATE TABLE snapshots (
    workspace_id TEXT NOT NULL,
    key TEXT NOT NULL,
    digest TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (workspace_id, key, digest)
);

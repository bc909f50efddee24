ALTER TABLE automations ADD COLUMN newest_position BIGINT NOT NULL DEFAULT 0;
ALTER TABLE automations ADD COLUMN latest_slot_ms BIGINT NOT NULL DEFAULT 0;
ALTER TABLE automations ADD COLUMN overlaps_in_a_row INTEGER NOT NULL DEFAULT 0;
ALTER TABLE automations ADD COLUMN failing_inputs TEXT;
UPDATE automations SET
    latest_slot_ms = COALESCE(last_success_ms, 0),
    newest_position = COALESCE((
        SELECT MAX(position) FROM occurrences o
        WHERE o.workspace_id = automations.workspace_id AND o.key = automations.key
          AND o.status IN ('succeeded', 'failed', 'timed_out', 'outcome_unknown')
          AND o.cause <> 'backfill' AND o.one_off_inputs IS NULL AND o.follow_up IS NULL
    ), 0);

ALTER TABLE occurrences ADD COLUMN rehearsal INTEGER NOT NULL DEFAULT 0;
ALTER TABLE occurrences ADD COLUMN warning_count INTEGER NOT NULL DEFAULT 0;
ALTER TABLE occurrences ADD COLUMN time_left_ms BIGINT;
ALTER TABLE steps ADD COLUMN time_left_ms BIGINT;

ALTER TABLE releases ADD COLUMN unlisted INTEGER NOT NULL DEFAULT 0;

ALTER TABLE notifications ADD COLUMN likeness TEXT NOT NULL DEFAULT '';
ALTER TABLE notifications ADD COLUMN warning TEXT;

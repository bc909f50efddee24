-- It has a schedule, with no slot left.
ALTER TABLE automations ADD COLUMN completed INTEGER NOT NULL DEFAULT 0;
-- Of the package, when it gave the next slot.
ALTER TABLE automations ADD COLUMN holidays_version TEXT;
ALTER TABLE automations ADD COLUMN late_position BIGINT NOT NULL DEFAULT 0;
ALTER TABLE automations ADD COLUMN failed_checks INTEGER NOT NULL DEFAULT 0;
CREATE INDEX automations_completed ON automations (workspace_id, key) WHERE completed = 1;

ALTER TABLE occurrences ADD COLUMN deadline_at_ms BIGINT;
-- Its deadline has still to be judged.
ALTER TABLE occurrences ADD COLUMN awaits_deadline INTEGER NOT NULL DEFAULT 0;
ALTER TABLE occurrences ADD COLUMN late INTEGER NOT NULL DEFAULT 0;
ALTER TABLE occurrences ADD COLUMN failed_checks INTEGER NOT NULL DEFAULT 0;
CREATE INDEX occurrences_by_deadline ON occurrences (workspace_id, deadline_at_ms)
    WHERE awaits_deadline = 1;

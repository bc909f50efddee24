-- Kernels that are kept after a failure.
CREATE TABLE holds (
    workspace_id TEXT NOT NULL,
    folder TEXT PRIMARY KEY,  -- Of the attempt that started the kernel.
    key TEXT NOT NULL,
    occurrence_id TEXT NOT NULL,
    attempt_id TEXT NOT NULL,  -- The last that failed in it.
    number INTEGER NOT NULL,
    step_id TEXT NOT NULL,
    item INTEGER NOT NULL,
    host TEXT NOT NULL,
    state_version INTEGER,
    path TEXT NOT NULL,
    cell INTEGER NOT NULL,
    failed_at_ms BIGINT NOT NULL,
    used_at_ms BIGINT NOT NULL,
    until_ms BIGINT NOT NULL,
    memory_bytes BIGINT NOT NULL
);

-- JSON: which attempt continues in held kernels, with which inputs, and from which cells.
ALTER TABLE occurrences ADD COLUMN continuing TEXT;

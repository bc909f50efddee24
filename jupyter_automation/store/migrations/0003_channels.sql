CREATE TABLE channels (
    workspace_id TEXT NOT NULL,
    name TEXT NOT NULL,
    url TEXT NOT NULL,  -- A secret.
    PRIMARY KEY (workspace_id, name)
);

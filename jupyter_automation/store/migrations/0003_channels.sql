CREATE TABLE channels (
    workspace_id TEXT NOT NULL,
    name TEXT NOT NULL,
    url TEXT NOT NULL,  -- A secret.
    request_id TEXT NOT NULL,  -- The one that set it.
    PRIMARY KEY (workspace_id, name)
);

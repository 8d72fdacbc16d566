-- Times are milliseconds since 1970. Absent text is '', not NULL.

CREATE TABLE instance (
  id TEXT NOT NULL,
  input_epoch INTEGER NOT NULL
) STRICT;
INSERT INTO instance VALUES (lower(hex(randomblob(16))), 0);

CREATE TABLE conversations (
  id TEXT PRIMARY KEY,
  title TEXT NOT NULL
) STRICT;
INSERT INTO conversations VALUES ('main', 'Main');

-- All text that can be erased is a source. An erased one stays as a tombstone.
CREATE TABLE sources (
  id TEXT PRIMARY KEY,
  kind TEXT NOT NULL,
  erased INTEGER NOT NULL DEFAULT 0,
  created_at INTEGER NOT NULL,
  text TEXT NOT NULL
) STRICT;

-- Erasing a parent erases what was derived from it.
CREATE TABLE lineage (
  parent_id TEXT NOT NULL REFERENCES sources,
  source_id TEXT NOT NULL REFERENCES sources,
  PRIMARY KEY (parent_id, source_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX lineage_by_source ON lineage (source_id);

CREATE TABLE records (
  module TEXT NOT NULL,
  key TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (module, key)
) STRICT;

CREATE TABLE record_sources (
  module TEXT NOT NULL,
  key TEXT NOT NULL,
  source_id TEXT NOT NULL REFERENCES sources,
  PRIMARY KEY (module, key, source_id),
  FOREIGN KEY (module, key) REFERENCES records ON DELETE CASCADE
) STRICT, WITHOUT ROWID;
CREATE INDEX record_sources_by_source ON record_sources (source_id);

CREATE TABLE runs (
  id TEXT PRIMARY KEY,
  conversation_id TEXT NOT NULL REFERENCES conversations,
  mode TEXT NOT NULL,
  channel TEXT NOT NULL,
  identity TEXT NOT NULL,
  trusted INTEGER NOT NULL,
  event_at TEXT NOT NULL, -- JSON
  citation_repair INTEGER NOT NULL,
  status TEXT NOT NULL,
  request_id TEXT NOT NULL,
  digest TEXT NOT NULL, -- of the input, to tell a repeated request from a changed one
  attachments TEXT NOT NULL, -- JSON
  input_id TEXT NOT NULL,
  reply_id TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX runs_by_request ON runs (channel, identity, request_id) WHERE request_id != '';
CREATE INDEX runs_by_status ON runs (status);
CREATE INDEX runs_by_conversation ON runs (conversation_id);

-- A receipt's source holds its result, or its error.
CREATE TABLE receipts (
  id TEXT PRIMARY KEY,
  run_id TEXT NOT NULL REFERENCES runs,
  tool TEXT NOT NULL,
  state TEXT NOT NULL,
  source_id TEXT NOT NULL REFERENCES sources,
  by_model INTEGER NOT NULL,
  compactable INTEGER NOT NULL,
  digest TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  arguments TEXT NOT NULL
) STRICT;
CREATE INDEX receipts_by_run ON receipts (run_id);
CREATE INDEX receipts_running ON receipts (state) WHERE state = 'running';

CREATE TABLE deliveries (
  id TEXT PRIMARY KEY,
  digest TEXT NOT NULL,
  state TEXT NOT NULL,
  remote_id TEXT NOT NULL,
  created_at INTEGER NOT NULL
) STRICT;

CREATE TABLE disabled_modules (
  id TEXT PRIMARY KEY
) STRICT;

CREATE TABLE artifacts (
  hash TEXT PRIMARY KEY,
  module TEXT NOT NULL,
  source_id TEXT NOT NULL REFERENCES sources
) STRICT;

CREATE TABLE approvals (
  id TEXT PRIMARY KEY,
  hash TEXT NOT NULL REFERENCES artifacts ON DELETE CASCADE,
  state TEXT NOT NULL,
  expires_at INTEGER NOT NULL
) STRICT;

CREATE TABLE installs (
  module TEXT PRIMARY KEY,
  active TEXT NOT NULL,
  previous TEXT NOT NULL,
  state TEXT NOT NULL, -- activating, enabled or disabled
  error TEXT NOT NULL
) STRICT;

CREATE TABLE builds (
  id TEXT PRIMARY KEY,
  run_id TEXT NOT NULL,
  source_id TEXT NOT NULL REFERENCES sources, -- the specification
  status TEXT NOT NULL,
  diagnostic TEXT NOT NULL,
  hash TEXT NOT NULL
) STRICT;

CREATE TABLE workflows (
  id TEXT NOT NULL,
  version INTEGER NOT NULL,
  enabled INTEGER NOT NULL,
  definition TEXT NOT NULL,
  PRIMARY KEY (id, version)
) STRICT;

CREATE TABLE instructions (
  id TEXT NOT NULL,
  version INTEGER NOT NULL,
  hash TEXT NOT NULL,
  state TEXT NOT NULL, -- candidate, active, rejected or retired
  source_id TEXT NOT NULL REFERENCES sources,
  PRIMARY KEY (id, version)
) STRICT;

-- A message's recipients, files and report, as JSON.
ALTER TABLE notifications ADD COLUMN letter TEXT;

-- grams.go says what is indexed. Tools without FTS5 can still read every other table.
CREATE VIRTUAL TABLE job_search USING fts5(grams, content='', detail=none, columnsize=0, tokenize='ascii');
CREATE VIRTUAL TABLE mail_search USING fts5(grams, content='', detail=none, columnsize=0, tokenize='ascii');

CREATE VIEW history AS
SELECT job, strftime('%Y-%m-%dT%H:%M:%fZ', json_extract(value, '$.at') / 1000.0, 'unixepoch') AS at,
  json_extract(value, '$.by') AS who, json_extract(value, '$.what') AS what
FROM job_documents, json_each(job_documents.history);

CREATE VIEW notices AS
SELECT job, strftime('%Y-%m-%dT%H:%M:%fZ', json_extract(value, '$.at') / 1000.0, 'unixepoch') AS at,
  json_extract(value, '$.event') AS event, json_extract(value, '$.to') AS recipient
FROM job_documents, json_each(job_documents.sent);

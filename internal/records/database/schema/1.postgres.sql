-- PostgreSQL's text cannot hold the character U+0000, which JSON can.
CREATE VIEW history AS
SELECT job, to_timestamp((line ->> 'at')::bigint / 1000.0) AS at, line ->> 'by' AS who, line ->> 'what' AS what
FROM job_documents, json_array_elements(replace(history, '\u0000', '\ufffd')::json) AS line;

CREATE VIEW notices AS
SELECT job, to_timestamp((line ->> 'at')::bigint / 1000.0) AS at, line ->> 'event' AS event, line ->> 'to' AS recipient
FROM job_documents, json_array_elements(sent::json) AS line;

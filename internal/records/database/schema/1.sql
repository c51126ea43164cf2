-- Version 1, for both databases. docs/reference/records.md describes the tables.

CREATE TABLE jobs (
  ordinal bigint PRIMARY KEY,
  id text NOT NULL,
  process text NOT NULL,
  state text NOT NULL,
  step text NOT NULL,
  mailbox text NOT NULL,
  requester text NOT NULL,
  requester_name text NOT NULL,
  caller text NOT NULL,
  owner_id text NOT NULL,
  created_at timestamptz NOT NULL,
  updated_at timestamptz NOT NULL,
  ended_at timestamptz,
  lost boolean NOT NULL,
  failure text NOT NULL,
  business_key text NOT NULL,
  search text NOT NULL,
  subject text NOT NULL,
  params text NOT NULL,
  reason text NOT NULL
);
CREATE INDEX jobs_by_id ON jobs (id);
CREATE INDEX jobs_by_state ON jobs (state, ordinal);
CREATE INDEX jobs_by_process ON jobs (process, ordinal);
CREATE INDEX jobs_by_process_and_state ON jobs (process, state, ordinal);
CREATE INDEX jobs_by_requester ON jobs (requester, ordinal);
CREATE INDEX jobs_by_caller ON jobs (caller, ordinal) WHERE caller <> '';

-- These are apart from jobs so that a search reads few pages.
CREATE TABLE job_documents (
  job bigint PRIMARY KEY,
  fields text NOT NULL,
  history text NOT NULL,
  sent text NOT NULL
);

CREATE TABLE job_rows (
  job bigint NOT NULL,
  number integer NOT NULL,
  state text NOT NULL,
  business_key text NOT NULL,
  params text NOT NULL,
  reason text NOT NULL,
  fields text NOT NULL,
  history text NOT NULL,
  PRIMARY KEY (job, number)
);

CREATE TABLE approvals (
  job bigint NOT NULL,
  step text NOT NULL,
  approver text NOT NULL,
  decided_at timestamptz NOT NULL,
  decision text NOT NULL,
  on_behalf_of text NOT NULL,
  comment text NOT NULL,
  words text NOT NULL,
  asked_at timestamptz,
  PRIMARY KEY (job, step, approver, decided_at, decision)
);
CREATE INDEX approvals_by_approver ON approvals (approver, job);
CREATE INDEX approvals_by_principal ON approvals (on_behalf_of, job) WHERE on_behalf_of <> '';

CREATE TABLE job_files (
  job bigint NOT NULL,
  row_no integer NOT NULL,
  file_id text NOT NULL,
  name text NOT NULL,
  size bigint NOT NULL,
  sha256 text NOT NULL,
  PRIMARY KEY (job, row_no, file_id)
);
CREATE INDEX job_files_by_content ON job_files (sha256);

CREATE TABLE mails (
  ordinal bigint PRIMARY KEY,
  id text NOT NULL UNIQUE,
  at timestamptz NOT NULL,
  mailbox text NOT NULL,
  sender text NOT NULL,
  action text NOT NULL,
  job_id text NOT NULL,
  process text NOT NULL,
  search text NOT NULL,
  sender_name text NOT NULL,
  subject text NOT NULL,
  message_id text NOT NULL,
  reason text NOT NULL,
  once text NOT NULL
);
CREATE INDEX mails_by_job ON mails (job_id, ordinal);
CREATE INDEX mails_by_process ON mails (process, ordinal);
CREATE INDEX mails_by_action ON mails (action, ordinal);

-- A key outlasts the record of its job. The hash is there because PostgreSQL cannot index a long text.
CREATE TABLE business_keys (
  job_id text NOT NULL,
  key_hash text NOT NULL,
  job bigint NOT NULL,
  process text NOT NULL,
  business_key text NOT NULL,
  PRIMARY KEY (job_id, key_hash)
);

-- These jobs were erased, and must not come back with a late change or a backup of Redis.
CREATE TABLE erased_jobs (
  id text PRIMARY KEY,
  created_ms bigint NOT NULL
);

-- These contents have lost a job. Each is removed from the store unless another job has it.
CREATE TABLE released_files (
  sha256 text PRIMARY KEY
);

-- The highest change and the last mail that were recorded. Every writer locks this one row first.
CREATE TABLE hand_over (
  last_change bigint NOT NULL,
  last_mail bigint NOT NULL
);
INSERT INTO hand_over VALUES (0, 0);

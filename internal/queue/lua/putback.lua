-- Replaces jobs with what the records have of them, after Redis was restored or lost. It posts no notice.
-- arg.jobs: {id, version (the one that Redis has, or 0), fields, history, sent, freed {id, json}, known_as, by, what}.
-- A job with `what` is a new version, which the records do not have yet. A request is put back ended or failed,
-- and before its rows. Returns how many jobs had changed meanwhile, which are left as they are.

-- is_counted reports whether Redis keeps a field in step with the rows that it has, so that the record's is no use.
local function is_counted(field)
  return field ~= 'rows_touched' and field ~= 'rows_repeats' and (string.sub(field, 1, 5) == 'rows_' or string.sub(field, 1, 8) == 'next_row')
end

local function take_out(old, fields)
  leave(old, true)
  if not old.touched and old.key ~= fields.key then release_key(old) end
  for _, field in ipairs(call('HKEYS', old.hash)) do
    if not is_counted(field) and field ~= 'rows_touched' then call('HDEL', old.hash, field) end
  end
  call('DEL', ns .. 'history:' .. old.id, ns .. 'sent:' .. old.id)
end

local function write(new)
  local hash = ns .. 'job:' .. new.id
  for field, value in pairs(new.fields) do
    if not is_counted(field) then call('HSET', hash, field, value) end
  end
  if new.fields.rows_left then call('HINCRBY', hash, 'rows_left', 0) end
  for _, line in ipairs(new.history or {}) do call('RPUSH', ns .. 'history:' .. new.id, line) end
  for _, line in ipairs(new.sent or {}) do call('RPUSH', ns .. 'sent:' .. new.id, line) end
  for _, file in ipairs(new.freed or {}) do
    if call('SISMEMBER', ns .. 'files:' .. new.id, file.id) == 0 then call('HSET', ns .. 'freed:' .. new.id, file.id, file.json) end
  end
end

local function list_request(job, ended_at)
  index(job, true)
  call('ZADD', ns .. (ENDED[job.state] and 'ended' or 'failed'), ended_at or stamp, job.id)
  call('SADD', ns .. 'processes', job.process)
  if tonumber(job.order) > tonumber(call('GET', ns .. 'sequence') or 0) then call('SET', ns .. 'sequence', job.order) end
end

local function list_row(row)
  call('ZADD', ns .. 'rows:' .. row.parent, row.row, row.id)
  count_row(row, 1)
  if row.state == 'queued' then queue_row(row) end
  settle(row.parent)
  if row.touched then call('HSET', ns .. 'job:' .. row.parent, 'rows_touched', 1) end
end

local changed = 0
for _, new in ipairs(arg.jobs) do
  local old = load(new.id)
  if (old and old.version or 0) ~= new.version then
    changed = changed + 1
  else
    if old then take_out(old, new.fields) end
    write(new)
    local job = load(new.id)
    if job.parent then list_row(job) else list_request(job, new.fields.ended_at) end
    if new.known_as and now - new.fields.created_at < new.known_as.within then
      note_recent(job.id, new.known_as)
      call('ZADD', ns .. 'recent:' .. new.known_as.fingerprint, 'XX', new.fields.created_at, job.id)
    end
    if new.what then
      record(job, new.by, new.what)
    elseif old then -- It may have files that are yet to be freed.
      note_change(job.id, job.parent)
    end
  end
end
return changed

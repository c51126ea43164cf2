-- What the records have yet to get. The hash `records` exists while they are on. Its field `changes` counts changes,
-- `handed` is the highest that is recorded, `mails` the last mail that is, and `taken_in` is set once every job
-- from before has been listed. `unrecorded` has each changed request by its latest change, `unrecorded:<id>` a
-- batch's changed rows, and `unfreed` the ended requests whose files are still to be stored, by when to try.
local change_number = nil

-- note_change lists a request, or a row with its batch, as changed. Without records it does nothing.
local function note_change(id, batch)
  if change_number == nil then
    change_number = call('EXISTS', ns .. 'records') == 1 and call('HINCRBY', ns .. 'records', 'changes', 1)
  end
  if not change_number then return end
  if batch then call('ZADD', ns .. 'unrecorded:' .. batch, change_number, id) end
  call('ZADD', ns .. 'unrecorded', change_number, batch or id)
end

-- awaits_records reports whether purging a job would lose something that the records do not have.
local function awaits_records(id)
  if call('EXISTS', ns .. 'records') == 0 then return false end
  if call('HEXISTS', ns .. 'records', 'taken_in') == 0 then return true end
  return call('ZSCORE', ns .. 'unrecorded', id) or call('ZSCORE', ns .. 'unfreed', id)
end

-- allow_purge undoes the upkeep's putting off of a purge, now that the job's record is safe.
local function allow_purge(id)
  call('ZREM', ns .. 'unfreed', id)
  local ended_at = call('HGET', ns .. 'job:' .. id, 'ended_at')
  if ended_at then call('ZADD', ns .. 'ended', 'XX', ended_at, id) end
end

-- needs_files_back reports whether a change must wait until the job's freed files are in Redis again.
local function needs_files_back(job, c)
  if not OVER[job.state] or call('EXISTS', ns .. 'freed:' .. job.id) == 0 then return false end
  return not ENDED[c.state] or missing(c.files)
end

-- has_open_owner reports whether the job is a child whose owner may yet take its results.
local function has_open_owner(job)
  local state = job.owner and state_of(job.owner)
  return state and not ENDED[state]
end

-- trim_mails forgets the oldest fates. With records it keeps fewer, but every one that they do not have yet.
local function trim_mails()
  local recording = call('EXISTS', ns .. 'records') == 1
  local surplus = call('ZCARD', ns .. 'mails') - (recording and 1000 or 20000)
  if surplus <= 0 then return end
  local last = recording and (call('HGET', ns .. 'records', 'mails') or '0') or '+inf'
  local ids = call('ZRANGEBYSCORE', ns .. 'mails', '-inf', last, 'LIMIT', 0, math.min(surplus, 2000))
  if #ids == 0 then return end
  call('ZREM', ns .. 'mails', unpack(ids))
  call('HDEL', ns .. 'mails:fates', unpack(ids))
end

-- stop_records turns the records off. `records:off` keeps the count of changes, for when they are turned on again.
local function stop_records()
  local changes = call('HGET', ns .. 'records', 'changes')
  if not changes then return end
  call('SET', ns .. 'records:off', changes)
  call('DEL', ns .. 'records', ns .. 'unrecorded', ns .. 'unfreed')
  call('HDEL', ns .. 'faults', 'records', 'reconcile')
end

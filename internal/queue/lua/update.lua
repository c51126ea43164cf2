-- Changes a job and posts its notices, if the job is still at the version that the caller decided on.
-- arg is a change: id, version, state, set, unset, key, twins, failure, touched, tag, licence, files, notices, by,
--   what, what_ja, repeats, after (until it is due), op (names this call), token (the lease holder's), once (acts once for this name),
--   overdue (only if past due), await_mailed, await_read, spawn (a child to create), pause_after, pause_notices.
-- It may also have `also`, the changes of further jobs, which are made with it or not at all, and `next`, a worker
-- that claims its next job in the same call.
-- Returns {'ok', each job's version, whether a job is now due, the next job}, or {'conflict'}, {'missing'}, {'taken'},
-- {'twin'}, {'repeats', the job that it would repeat}, or {'freed', id} if that job's files must first come back from
-- the records.
local NEXT = {
  queued = ' queued rejected failed cancelled ',
  running = ' running queued delayed waiting completed rejected failed cancelled ',
  delayed = ' queued rejected failed cancelled ',
  waiting = ' queued waiting completed rejected failed cancelled ',
  failed = ' queued waiting rejected failed cancelled ',
  rejected = ' queued waiting rejected cancelled ',
}

-- is_stale reports whether the job has moved on since the change was decided.
local function is_stale(job, c)
  if job.version ~= c.version then return true end
  if c.token then return job.token ~= c.token end
  if c.overdue then return tonumber(call('ZSCORE', ns .. job.state, job.id) or 0) > now end
  return job.state == 'running' and c.state ~= 'cancelled' and c.state ~= 'rejected'
end

-- refusal returns the reply for a change that cannot be made. It writes nothing.
local function refusal(job, c)
  if is_stale(job, c) then return {'conflict'} end
  if not string.find(NEXT[job.state] or '', ' ' .. c.state .. ' ', 1, true) then
    return redis.error_reply('a ' .. job.state .. ' job cannot become ' .. c.state)
  end
  if c.state == 'running' and c.licence and c.licence ~= job.licence then
    return redis.error_reply('a job must be queued again to take the licence ' .. c.licence)
  end
  if job.parent and not OVER[c.state] and ENDED[state_of(job.parent) or ''] then return {'conflict'} end
  if c.key ~= job.key and holder(job.process, c.key, job.id) then return {'taken'} end
  local readmitted = job.state == 'rejected' and c.state == 'queued'
  local first = readmitted and first_equal(job.id, nil, c.repeats)
  if first then return {'repeats', first} end
  local twin = readmitted and not c.repeats and string.match(c.twins or '', '%S+$')
  if twin and call('EXISTS', ns .. 'twin:' .. twin) == 1 then return {'twin'} end
  if needs_files_back(job, c) then return {'freed', job.id} end
  local lost = missing(c.files)
  if lost then return redis.error_reply('the upload of ' .. lost .. ' was lost') end
end

local function change_key(job, c)
  if (c.key or false) == job.key then return end
  if not c.touched then release_key(job) end -- else work may have been done under it
  if c.key then call('HSET', ns .. 'keys:' .. job.process, c.key, job.id) end
end

local function spawn(e, by)
  if state_of(e.job.id) or seen('job:' .. e.job.id) then return end
  keep(e.job.id, e.files)
  post(create(e.job, by) and e.notices or e.taken_notices)
end

local function apply(job, c)
  if c.once then remember(c.once) end
  keep(job.id, c.files)
  job.was = job.state
  job.writes = c.set or {}
  set(job, 'op', c.op)
  change_key(job, c)
  note_recent(job.id, c.repeats)
  local due = c.after and now + c.after
  if job.state == 'running' and c.state == 'running' then
    call('ZADD', ns .. 'running', due, job.id)
    if job.licence and not c.licence then
      call('HDEL', ns .. 'seats', job.id)
      wake('work')
    end
  else
    leave(job, not c.token and not c.overdue)
    job.twins = c.twins
    job.failure = c.failure
    job.route = route_of(c.tag, c.licence)
    enter(job, c.state, due)
  end
  if c.unset then call('HDEL', job.hash, unpack(c.unset)) end
  record(job, c.by, c.what, c.what_ja)
  if c.notices then post(c.notices, c.state == 'queued' and place(job)) end
  if c.spawn then spawn(c.spawn, c.by) end
end

-- follow_row brings a batch into step with its row, and returns whether the batch is now due.
local function follow_row(row, c, decided)
  local state = state_of(row.parent)
  if not state then return false end
  if c.touched then call('HSET', ns .. 'job:' .. row.parent, 'rows_touched', 1) end
  if state == 'failed' and not OVER[c.state] and not decided[row.parent] then
    local batch = load(row.parent)
    wait_again(batch, 'rows', c.by, 'waits for row ' .. row.row)
    start_rows(batch)
    return tell_owner(batch, 'failed', c.by, decided)
  end
  return c.state ~= 'running' and settle(row.parent)
end

-- begin_wait starts what a waiting job waits for, and returns whether that has come about already.
local function begin_wait(job, c)
  local due = job.batch and not c.after and start_rows(job)
  due = c.await_read and await_read(job, c.await_read) or due
  due = due or any_mailed(job, c.await_mailed) or child_is_over(job.id)
  if due then make_due(job.id) end
  return due
end

-- count_failures pauses a process's queue after too many failures in a row.
local function count_failures(job, c)
  if c.state == 'completed' then
    call('HDEL', ns .. 'streaks', job.process)
  elseif c.pause_after and call('HINCRBY', ns .. 'streaks', job.process, 1) >= c.pause_after then
    local why = 'after ' .. c.pause_after .. ' failures in a row'
    if call('HSETNX', ns .. 'paused', job.process, why) == 1 then post(c.pause_notices) end
  end
end

-- follow does what a change means for other jobs, and returns whether any job is now due.
local function follow(job, c, decided)
  count_failures(job, c)
  if job.batch and c.state == 'cancelled' then call('HSET', ns .. 'cancelling', job.id, 0) end
  local batch_due = job.parent and follow_row(job, c, decided)
  local self_due = c.state == 'waiting' and begin_wait(job, c)
  return tell_owner(job, job.was, c.by, decided) or batch_due or self_due
end

local changes, jobs, versions, decided = {arg, unpack(arg.also or {})}, {}, {}, {}
for i, c in ipairs(changes) do
  jobs[i] = load(c.id)
  if not jobs[i] then return {'missing'} end
  versions[i] = jobs[i].version
  decided[c.id] = true
end
if jobs[1].op == arg.op or arg.once and seen(arg.once) then return {'ok', versions, 1, arg.next and claim(arg.next)} end

for i, c in ipairs(changes) do
  local reply = refusal(jobs[i], c)
  if reply then return reply end
end
for i, c in ipairs(changes) do
  apply(jobs[i], c)
  versions[i] = jobs[i].version
end
local due = false
for i, c in ipairs(changes) do
  due = follow(jobs[i], c, decided) or due
end
return {'ok', versions, due and 1 or 0, not due and arg.next and claim(arg.next)}

-- Changes a job and posts its notices, if the job is still at the version that the caller decided on.
-- arg: id, version, state, set, unset, key, twins, failure, files, notices, by, what, after (until it is due),
--   op (names this call), token (the lease holder's), once (acts once for this name), overdue (only if past due),
--   pause_after and pause_notices, next (a worker that claims its next job in the same call).
-- Returns {'ok', version, whether a batch is now due, the next job}, or {'conflict'}, {'missing'}, {'taken'} or {'twin'}.
local NEXT = {
  queued = 'queued cancelled',
  running = 'running queued delayed waiting completed rejected failed cancelled',
  delayed = 'queued cancelled',
  waiting = 'queued waiting completed rejected failed cancelled',
  failed = 'queued failed cancelled',
  rejected = 'queued rejected',
}

local job = load(arg.id)
if not job then return {'missing'} end
if job.op == arg.op or arg.once and seen(arg.once) then return {'ok', job.version, 1, arg.next and claim(arg.next)} end
if job.version ~= arg.version then return {'conflict'} end
if arg.token and job.token ~= arg.token then return {'conflict'} end
if arg.overdue and tonumber(call('ZSCORE', ns .. job.state, job.id) or 0) > now then return {'conflict'} end
if job.state == 'running' and not (arg.token or arg.overdue or arg.state == 'cancelled') then return {'conflict'} end
if not string.find(' ' .. (NEXT[job.state] or '') .. ' ', ' ' .. arg.state .. ' ', 1, true) then
  return redis.error_reply('a ' .. job.state .. ' job cannot become ' .. arg.state)
end
local parent = job.parent and load(job.parent)
local goes_on = not ENDED[arg.state] and arg.state ~= 'failed'
if parent and ENDED[parent.state] and goes_on then return {'conflict'} end
if arg.key ~= job.key and holder(job.process, arg.key, job.id) then return {'taken'} end
local twin = job.state == 'rejected' and arg.state == 'queued' and string.match(arg.twins or '', '%S+$')
if twin and call('EXISTS', ns .. 'twin:' .. twin) == 1 then return {'twin'} end
local lost = missing(arg.files)
if lost then return redis.error_reply('the upload of ' .. lost .. ' was lost') end

if arg.once then remember(arg.once) end
keep(job.id, arg.files)
job.writes = arg.set or {}
set(job, 'op', arg.op)
if arg.unset then call('HDEL', job.hash, unpack(arg.unset)) end
if (arg.key or false) ~= job.key then
  if not arg.touched then release_key(job) end -- else work may have been done under it
  if arg.key then call('HSET', ns .. 'keys:' .. job.process, arg.key, job.id) end
end

local was, due = job.state, arg.after and now + arg.after
if was == 'running' and arg.state == 'running' then
  call('ZADD', ns .. 'running', due, job.id)
else
  leave(job, arg.state == 'cancelled' and not arg.token)
  job.twins, job.failure = arg.twins, arg.failure
  enter(job, arg.state, due)
end
record(job, arg.by, arg.what)
post(arg.notices, arg.notices and arg.state == 'queued' and place(job))

local batch_due = false
if parent then
  if arg.touched then call('HSET', parent.hash, 'rows_touched', 1) end
  if parent.state == 'failed' and goes_on then
    move(parent, 'waiting', nil, arg.by, 'waits for row ' .. job.row)
    call('HDEL', parent.hash, 'reason', 'failure')
  end
  batch_due = arg.state ~= 'running' and await_rows(parent)
elseif job.batch and arg.state == 'waiting' and not due then
  batch_due = await_rows(job)
elseif job.batch and arg.state == 'cancelled' then
  call('HSET', ns .. 'cancelling', job.id, 0)
end

if arg.state == 'completed' then
  call('HDEL', ns .. 'streaks', job.process)
elseif arg.pause_after and call('HINCRBY', ns .. 'streaks', job.process, 1) >= arg.pause_after then
  local why = 'after ' .. arg.pause_after .. ' failures in a row'
  if call('HSETNX', ns .. 'paused', job.process, why) == 1 then post(arg.pause_notices) end
end
return {'ok', job.version, batch_due and 1 or 0, not batch_due and arg.next and claim(arg.next)}

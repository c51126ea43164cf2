-- Does a bounded share of what time alone brings about: delayed -> queued, and the purge of ended jobs.
-- arg: retention and memory (how long to know a mail again), each of which is for good if it is 0;
--   reported (lost ids that have been alerted).
-- Returns {whether to call again, whether a batch is being cancelled, overdue running and waiting ids, lost ids}.
local more = 0

local function due(set, before)
  local ids = call('ZRANGEBYSCORE', ns .. set, '-inf', before, 'LIMIT', 0, 100)
  if #ids == 100 then more = 1 end
  return ids
end

for _, id in ipairs(arg.reported or {}) do call('SREM', ns .. 'lost', id) end

for _, id in ipairs(due('delayed', now)) do
  local job = load(id)
  if job then move(job, 'queued', nil, 'mailrun', 'due again') else lose(id, 'delayed') end
end

local overdue = {}
for _, state in ipairs({'running', 'waiting'}) do
  for _, id in ipairs(call('ZRANGEBYSCORE', ns .. state, '-inf', now, 'LIMIT', 0, 100)) do
    if state_of(id) then overdue[#overdue + 1] = id else lose(id, state) end
  end
end

-- Nothing else visits these, so look at a few each time.
for _, state in ipairs({'failed', 'waiting'}) do
  local start = math.floor(now / 1000) * 20 % math.max(call('ZCARD', ns .. state), 1)
  if start < 20 then start = 0 end
  for _, id in ipairs(call('ZRANGE', ns .. state, start, start + 19)) do
    if not state_of(id) then
      lose(id, state)
    elseif state == 'waiting' and child_is_over(id) then -- its child was deleted by hand
      call('ZADD', ns .. 'waiting', stamp, id)
    end
  end
end

-- A notice that was taken out of Redis's sets by hand leaves its lane with no head that is ready.
for _, id in ipairs(call('ZRANGE', ns .. 'outbox', 0, 19)) do
  local n = load_notice(id)
  if n and ready_head(n) then wake('send') end
end

-- is_needed reports whether an unsent notice may need an ended job's files, or its owner its results.
local function is_needed(job)
  if call('EXISTS', lane({job = job.id, to = job.from or '', mailbox = call('HGET', job.hash, 'mailbox')})) == 1 then return true end
  local owner = job.owner and state_of(job.owner)
  return owner and not ENDED[owner]
end

for _, id in ipairs(arg.retention > 0 and due('ended', now - arg.retention) or {}) do
  local job = load(id)
  if job and not ENDED[job.state] then -- it was lost, and its mail has started it again
    call('ZREM', ns .. 'ended', id)
  elseif job and (is_needed(job) or awaits_records(id)) then
    call('ZADD', ns .. 'ended', now - arg.retention + math.min(arg.retention, 3600000), id)
  elseif erase_rows(id) then
    more = 1
    break
  else
    if job then index(job, false) end
    erase(id)
    remember('job:' .. id)
    call('ZREM', ns .. 'ended', id)
  end
end
if arg.memory > 0 then call('ZREMRANGEBYSCORE', ns .. 'seen', '-inf', now - arg.memory) end

return {more, call('EXISTS', ns .. 'cancelling'), overdue, call('SMEMBERS', ns .. 'lost')}

-- What wakes a waiting job before its time. Being made due is no change of the job, so its version stays.

-- make_due has the next upkeep return a job, if it is waiting.
local function make_due(id)
  call('ZADD', ns .. 'waiting', 'XX', stamp, id)
  wake('work')
end

-- mark_mailed notes that the notice which starts a job's clock has left the outbox. Only the first time counts.
local function mark_mailed(id, token)
  if not id or not token or not state_of(id) then return end
  if call('HSETNX', ns .. 'job:' .. id, 'mailed:' .. token, stamp) == 1 then make_due(id) end
end

local function any_mailed(job, tokens)
  for _, token in ipairs(tokens or {}) do
    if call('HEXISTS', job.hash, 'mailed:' .. token) == 1 then return true end
  end
  return false
end

local function mailbox_of(job) return call('HGET', job.hash, 'mailbox') or 'main' end

-- await_read lists a job as waiting for its mailbox to be read up to a time, and returns whether it has been.
local function await_read(job, up_to)
  local mailbox = mailbox_of(job)
  if tonumber(call('HGET', ns .. 'read', mailbox) or 0) >= up_to then return true end
  call('ZADD', ns .. 'unread:' .. mailbox, up_to, job.id)
  return false
end

-- child_is_over reports whether a job waits for a child that has ended, failed or vanished.
local function child_is_over(id)
  local f = call('HMGET', ns .. 'job:' .. id, 'waits_for', 'child')
  if f[1] ~= 'child' or not f[2] then return false end
  local state = state_of(f[2])
  return not state or OVER[state] == true
end

-- wait_again takes a job that failed with its rows or its child back to waiting for them.
local function wait_again(job, waits_for, by, what)
  set(job, 'waits_for', waits_for)
  move(job, 'waiting', nil, by, what)
  call('HDEL', job.hash, 'reason', 'failure')
end

-- tell_owner makes the job that started a child due, now that the child is over or has left failed. It returns
-- whether it did. The jobs in `decided` are being changed by the caller, and keep the state that it chose.
local function tell_owner(child, was, by, decided)
  if not child.owner or child.state == was or not (OVER[child.state] or was == 'failed') then return false end
  local owner = load(child.owner)
  if not owner or call('HGET', owner.hash, 'child') ~= child.id then return false end
  if owner.state == 'failed' and was == 'failed' and not decided[owner.id] then
    wait_again(owner, 'child', by, 'waits for job ' .. child.id)
    tell_owner(owner, 'failed', by, decided)
  end
  if owner.state ~= 'waiting' then return false end
  make_due(owner.id)
  return true
end

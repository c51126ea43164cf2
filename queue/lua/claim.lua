-- queued -> running. Leases the job of highest priority, then the oldest, for which there is a slot.
-- arg: token, by, host, lease, slots, host_slots, queues {process, priority, slots}.
-- Returns {id, hash} or nothing. A second call with the same token returns the same job.
local function found(id) return {id, call('HGETALL', ns .. 'job:' .. id)} end

for _, id in ipairs(call('ZRANGEBYSCORE', ns .. 'stopping', '-inf', now)) do
  call('ZREM', ns .. 'stopping', id)
  call('HDEL', ns .. 'slots', id)
end

local held, here, by_process = call('HGETALL', ns .. 'slots'), 0, {}
for i = 1, #held, 2 do
  local process, token, host = string.match(held[i + 1], '^(%S+) (%S+) (.*)$')
  if token == arg.token then return state_of(held[i]) == 'running' and found(held[i]) or {} end
  by_process[process] = (by_process[process] or 0) + 1
  if host == arg.host then here = here + 1 end
end
if arg.slots and #held / 2 >= arg.slots or arg.host_slots and here >= arg.host_slots then return {} end

local function first()
  local best
  for _, q in ipairs(arg.queues) do
    if (by_process[q.process] or 0) < q.slots then
      local head = call('ZRANGE', ns .. 'queue:' .. q.process, 0, 0, 'WITHSCORES')
      local order = head[1] and tonumber(head[2])
      local better = order and (not best or q.priority > best.priority or q.priority == best.priority and order < best.order)
      if better and call('HEXISTS', ns .. 'paused', q.process) == 0 then
        best = {id = head[1], process = q.process, priority = q.priority, order = order}
      end
    end
  end
  return best
end

for _ = 1, 100 do
  local best = first()
  if not best then break end
  local job = load(best.id)
  if not job then
    call('ZREM', ns .. 'queue:' .. best.process, best.id)
    lose(best.id, 'queued')
  elseif job.state ~= 'queued' then -- put in the queue by hand
    call('ZREM', ns .. 'queue:' .. best.process, best.id)
  else
    move(job, 'running', now + arg.lease, arg.by, 'claimed')
    call('HSET', job.hash, 'token', arg.token)
    call('HSET', ns .. 'slots', job.id, job.process .. ' ' .. arg.token .. ' ' .. arg.host)
    return found(job.id)
  end
end
return {}

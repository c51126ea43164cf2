-- free_slots counts the slots in use. It returns the id that the worker's token holds already, or else a test of
-- whether the worker may start a job of a queue.
local function free_slots(worker)
  for _, id in ipairs(call('ZRANGEBYSCORE', ns .. 'stopping', '-inf', stamp)) do
    call('ZREM', ns .. 'stopping', id)
    call('HDEL', ns .. 'slots', id)
  end
  local held, here, by_process = call('HGETALL', ns .. 'slots'), 0, {}
  for i = 1, #held, 2 do
    local process, token, host = string.match(held[i + 1], '^(%S+) (%S+) (.*)$')
    if token == worker.token then return held[i] end
    by_process[process] = (by_process[process] or 0) + 1
    if host == worker.host then here = here + 1 end
  end
  local full = worker.slots and #held / 2 >= worker.slots or worker.host_slots and here >= worker.host_slots
  return nil, function(q) return not full and (by_process[q.process] or 0) < q.slots end
end

local function first_queued(queues, has_slot)
  local best
  for _, q in ipairs(queues) do
    local head = has_slot(q) and call('ZRANGE', ns .. 'queue:' .. q.process, '0', '0', 'WITHSCORES') or {}
    local order = head[1] and tonumber(head[2])
    local better = order and (not best or q.priority > best.priority or q.priority == best.priority and order < best.order)
    if better and call('HEXISTS', ns .. 'paused', q.process) == 0 then
      best = {id = head[1], process = q.process, priority = q.priority, order = order}
    end
  end
  return best
end

-- claim leases the job of highest priority, then the oldest, for which there is a slot: queued -> running.
-- worker: token, by, host, lease, slots, host_slots, queues {process, priority, slots}.
-- It returns {id, hash} or {}. With the same token it returns the same job.
local function claim(worker)
  local held, has_slot = free_slots(worker)
  if held then return state_of(held) == 'running' and {held, call('HGETALL', ns .. 'job:' .. held)} or {} end
  for _ = 1, 100 do
    local best = first_queued(worker.queues, has_slot)
    if not best then break end
    local job = load(best.id)
    if job and job.state == 'queued' then
      set(job, 'token', worker.token)
      move(job, 'running', now + worker.lease, worker.by, 'claimed')
      call('HSET', ns .. 'slots', job.id, job.process .. ' ' .. worker.token .. ' ' .. worker.host)
      return {job.id, call('HGETALL', job.hash)}
    end
    call('ZREM', ns .. 'queue:' .. best.process, best.id) -- someone deleted the job, or queued it, by hand
    if not job then lose(best.id, 'queued') end
  end
  return {}
end

-- read_slots counts the slots in use. It returns the id that the worker's token holds already, or else a test of
-- whether the worker may start a job of a queue.
local function read_slots(worker)
  for _, id in ipairs(call('ZRANGEBYSCORE', ns .. 'stopping', '-inf', stamp)) do
    call('ZREM', ns .. 'stopping', id)
    free_slot(id, true)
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

-- first_queued returns the job of highest priority, then the oldest, for which there is a slot and a seat.
-- It reads only the head of each queue, so its cost does not depend on how many jobs wait.
local function first_queued(worker, has_slot)
  local best
  for _, q in ipairs(worker.queues) do
    local head = has_slot(q) and call('ZRANGE', ns .. 'queue:' .. q.name, '0', '0', 'WITHSCORES') or {}
    local job = head[1] and {id = head[1], queue = q, priority = q.priority, order = tonumber(head[2])}
    if job and (not best or goes_before(job, best)) and call('HEXISTS', ns .. 'paused', q.process) == 0 then
      job.seat = q.licence and find_seat(job, worker)
      if job.seat or not q.licence then best = job end
    end
  end
  return best
end

-- claim leases the next job: queued -> running.
-- worker: token, by, host, lease, slots, host_slots, sessions, queues {name, process, priority, slots, licence, seats}.
-- It returns {id, hash, its batch's version and updated_at if it is a row} or {}. With the same token it returns the same job.
local function claim(worker)
  local held, has_slot = read_slots(worker)
  if held then return state_of(held) == 'running' and {held, call('HGETALL', ns .. 'job:' .. held)} or {} end
  for _ = 1, 100 do
    local best = first_queued(worker, has_slot)
    if not best then break end
    local job = load(best.id)
    if job and job.state == 'queued' and job.process .. job.route == best.queue.name then
      set(job, 'token', worker.token)
      move(job, 'running', now + worker.lease, worker.by, 'claimed')
      call('HSET', ns .. 'slots', job.id, job.process .. ' ' .. worker.token .. ' ' .. worker.host)
      if best.seat then take_seat(job.id, best.queue, best.seat) end
      return {job.id, call('HGETALL', job.hash), job.parent and call('HMGET', ns .. 'job:' .. job.parent, 'version', 'updated_at')}
    end
    call('ZREM', ns .. 'queue:' .. best.queue.name, best.id) -- someone deleted, changed or queued the job by hand
    if not job then
      lose(best.id, 'queued')
    elseif job.state == 'queued' then
      enqueue(job.process, job.route, best.order, job.id)
    end
  end
  return {}
end

-- holds_slot reports whether a job's slot was taken by the claim that has this token.
local function holds_slot(id, token)
  return string.match(call('HGET', ns .. 'slots', id) or '', '^%S+ (%S+)') == token
end

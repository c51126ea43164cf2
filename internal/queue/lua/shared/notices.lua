-- Notices of one job and recipient form a lane. Only a lane's head is ready, which keeps them in order.
local function lane(id, job, to)
  return ns .. 'lane:' .. (job or id) .. ':' .. to
end

local function ready(to)
  return ns .. (to == 'alert_command' and 'outbox:command' or 'outbox:ready')
end

local function line_up(id, job, to)
  call('ZADD', ns .. 'outbox', stamp, id)
  local key = lane(id, job, to)
  local head = call('RPUSH', key, id) == 1 and id or call('LINDEX', key, '0')
  -- A head that was deleted by hand is found, and mended, by being taken.
  if call('ZADD', ready(to), 'NX', stamp, head) == 1 then wake('send') end
end

-- allowed spends one from each of a notice's hourly caps, or nothing if any is used up.
local function allowed(caps)
  for name, limit in pairs(caps) do
    if tonumber(call('GET', ns .. 'cap:' .. name) or 0) >= limit then return false end
  end
  for name in pairs(caps) do
    if call('INCR', ns .. 'cap:' .. name) == 1 then call('PEXPIRE', ns .. 'cap:' .. name, 3600000) end
  end
  return true
end

-- post puts notices in the outbox. It returns false if a cap held one back.
local function post(notices, place)
  local all = true
  for _, n in ipairs(notices or {}) do
    if not (n.once and seen(n.once)) then
      if n.caps and not allowed(n.caps) then
        all = false
        mark_mailed(n.job, n.starts) -- it will never leave the outbox, and the clock must start all the same
      else
        local key = ns .. 'notice:' .. n.id
        call('HSET', key, 'event', n.event, 'job', n.job or '', 'to', n.to, 'created_at', stamp, 'content', n.content)
        if place then call('HSET', key, 'place', place) end
        if n.mailbox then call('HSET', key, 'mailbox', n.mailbox) end
        if n.urgent then call('HSET', key, 'urgent', '1') end
        if n.starts then call('HSET', key, 'starts', n.starts) end
        if n.once then remember(n.once) end
        keep(n.id, n.files)
        line_up(n.id, n.job, n.to)
      end
    end
  end
  return all
end

-- leave_lane takes a notice out of the outbox and readies the next in its lane.
local function leave_lane(id, job, to)
  local key = lane(id, job, to)
  call('ZREM', ns .. 'outbox', id)
  call('ZREM', ready(to), id)
  call('LREM', key, '1', id)
  local head = call('LINDEX', key, '0')
  if head then call('ZADD', ready(to), 'NX', stamp, head) end
end

local function job_of(field) return field ~= '' and field or nil end

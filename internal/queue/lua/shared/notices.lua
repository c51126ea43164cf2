-- A notice is passed around as {id, to, job, mailbox, urgent}. Those of the main mailbox have no mailbox.

local function job_of(field) return field ~= '' and field or nil end

-- load_notice returns nothing for a notice that is gone.
local function load_notice(id)
  local f = call('HMGET', ns .. 'notice:' .. id, 'to', 'job', 'mailbox', 'urgent', 'event', 'token', 'starts', 'bounced')
  if not f[1] then return nil end
  return {
    id = id, to = f[1], job = job_of(f[2]), mailbox = f[3], urgent = f[4],
    event = f[5], token = f[6], starts = f[7], bounced = f[8],
  }
end

-- outbox_key names a key of which each mailbox has its own.
local function outbox_key(name, mailbox)
  return ns .. 'outbox:' .. name .. (mailbox and ':' .. mailbox or '')
end

-- Notices of one job, recipient and mailbox form a lane. Only a lane's head is ready, which keeps them in order.
local function lane(n)
  return ns .. 'lane:' .. (n.job or n.id) .. ':' .. n.to .. (n.mailbox and ':' .. n.mailbox or '')
end

-- ready names the set in which a lane's head waits, scored by when it is due or its lease ends.
local function ready(n)
  if n.to == 'alert_command' then return outbox_key('command') end
  return outbox_key(n.urgent and 'urgent' or 'ready', n.mailbox)
end

-- ready_head readies the first notice in n's lane. One that was deleted by hand is found, and mended, by being taken.
local function ready_head(n)
  local id = call('LINDEX', lane(n), '0')
  if not id then return false end
  local head = {to = n.to, mailbox = n.mailbox, urgent = call('HGET', ns .. 'notice:' .. id, 'urgent')}
  return call('ZADD', ready(head), 'NX', stamp, id) == 1
end

-- hurry makes urgent the notices ahead of an urgent one in its lane, since it cannot pass them.
local function hurry(n)
  for place = 2, call('LLEN', lane(n)) do
    local earlier = load_notice(call('LINDEX', lane(n), -place))
    if not earlier or earlier.urgent then return end
    call('HSET', ns .. 'notice:' .. earlier.id, 'urgent', '1')
    local due = call('ZSCORE', ready(earlier), earlier.id)
    if due then
      call('ZREM', ready(earlier), earlier.id)
      call('ZADD', ready(n), due, earlier.id)
    end
  end
end

local function line_up(n)
  call('ZADD', ns .. 'outbox', stamp, n.id)
  if n.mailbox then call('SADD', outbox_key('mailboxes'), n.mailbox) end
  if call('RPUSH', lane(n), n.id) == 1 then
    call('ZADD', ready(n), stamp, n.id)
    return wake('send')
  end
  if n.urgent then hurry(n) end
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
        line_up(n)
      end
    end
  end
  return all
end

-- leave_lane takes a notice out of the outbox and readies the next in its lane.
local function leave_lane(n)
  call('ZREM', ns .. 'outbox', n.id)
  call('ZREM', ready(n), n.id)
  call('LREM', lane(n), '1', n.id)
  ready_head(n)
end

-- drop_delivered deletes what was kept of a job's sent notices in case they bounced.
local function drop_delivered(job)
  for _, line in ipairs(call('LRANGE', ns .. 'sent:' .. job, 0, -1)) do
    local id = string.match(line, '"notice":"(%w+)"')
    if id then call('DEL', ns .. 'delivered:' .. id) end
  end
end

-- Settles the notices that a mailer took last time, then leases it the next ones that are due, the urgent first.
-- arg: token (the mailer's), call (counts its calls), command (it serves the alert command) or else mailbox, count,
--   lease, per_minute, served (the mailboxes that have mailers, if this one is to take the notices of any other),
--   pause (milliseconds for which the mailbox is to send nothing), remember (how long a sent notice may still bounce),
--   results {id, verdict (sent, later or dead), after, error, alerts}.
-- Returns {milliseconds until another may be taken, 1 if that is for a pause, {id, hash}...}. A second call returns
-- the same notices.
local took = ns .. 'took:' .. arg.token
local keep_for = string.format('%.0f', arg.remember)

local function settle_sent(n)
  local key = ns .. 'notice:' .. n.id
  if n.job and state_of(n.job) then
    call('RPUSH', ns .. 'sent:' .. n.job,
      '{"at":' .. stamp .. ',"event":"' .. n.event .. '","to":' .. cjson.encode(n.to) .. ',"notice":"' .. n.id .. '"}')
    note_change(n.job, string.match(n.job, '^(.*)%-%d+$'))
  end
  if n.bounced then return end -- the bounce was quicker than this report
  leave_lane(n)
  if n.token ~= arg.token then call('ZREM', ns .. 'outbox:dead', n.id) end
  if not n.job then drop_files(n.id) end
  if arg.command then return call('DEL', key) end
  local delivered = ns .. 'delivered:' .. n.id
  call('RENAME', key, delivered)
  call('PEXPIRE', delivered, keep_for)
end

local function settle_notice(r)
  local n = load_notice(r.id)
  if not n or r.verdict ~= 'sent' and n.token ~= arg.token then return end
  if r.verdict ~= 'later' then mark_mailed(n.job, n.starts) end
  if r.verdict == 'sent' then return settle_sent(n) end
  local key = ns .. 'notice:' .. n.id
  call('HDEL', key, 'token')
  if r.error then
    call('HSET', key, 'error', r.error)
    call('HINCRBY', key, 'attempts', 1)
  end
  if r.verdict == 'dead' then
    leave_lane(n)
    call('ZADD', ns .. 'outbox:dead', stamp, n.id)
    post(r.alerts)
  else
    call('ZADD', ready(n), now + (r.after or 0), n.id)
  end
end

-- mend readies the heads of lanes that a notice deleted by hand was blocking.
local function mend(source, id)
  call('ZREM', source, id)
  call('ZREM', ns .. 'outbox', id)
  for _, other in ipairs(call('ZRANGE', ns .. 'outbox', 0, -1)) do
    local n = load_notice(other)
    if n and call('LINDEX', lane(n), 0) == id then
      call('LPOP', lane(n))
      ready_head(n)
    end
  end
end

-- sources lists the sets that this mailer takes from, in order.
local function sources()
  if arg.command then return {outbox_key('command')} end
  local sets = {outbox_key('urgent', arg.mailbox), outbox_key('ready', arg.mailbox)}
  for _, mailbox in ipairs(arg.served and call('SMEMBERS', outbox_key('mailboxes')) or {}) do
    if not arg.served[mailbox] then
      table.insert(sets, 2, outbox_key('urgent', mailbox))
      table.insert(sets, outbox_key('ready', mailbox))
    end
  end
  return sets
end

local function any_due(sets)
  for _, source in ipairs(sets) do
    if call('ZCOUNT', source, '-inf', now) > 0 then return true end
  end
  return false
end

local function lease_from(source, count, ids)
  local deadline = string.format('%.0f', now + arg.lease)
  while #ids < count do
    local due = call('ZRANGEBYSCORE', source, '-inf', now, 'LIMIT', 0, count - #ids)
    if #due == 0 then return end
    local leases = {}
    for _, id in ipairs(due) do
      local key = ns .. 'notice:' .. id
      if call('HEXISTS', key, 'to') == 0 then
        mend(source, id)
      else
        leases[#leases + 1] = deadline
        leases[#leases + 1] = id
        call('HSET', key, 'token', arg.token)
        if arg.per_minute then call('ZADD', outbox_key('rate', arg.mailbox), stamp, arg.token .. ':' .. arg.call .. ':' .. id) end
        ids[#ids + 1] = id
      end
    end
    if #leases > 0 then call('ZADD', source, unpack(leases)) end
  end
end

local function lease_notices()
  local ids, sets, count = {}, sources(), arg.count
  local pause = arg.command and 0 or call('PTTL', outbox_key('pause', arg.mailbox))
  if count == 0 then return ids, 0, 0 end
  if pause > 0 then return ids, pause, 1 end
  if arg.per_minute then
    local rate = outbox_key('rate', arg.mailbox)
    call('ZREMRANGEBYSCORE', rate, '-inf', now - 60000)
    count = math.min(count, arg.per_minute - call('ZCARD', rate))
    if count <= 0 and any_due(sets) then
      return ids, call('ZRANGE', rate, 0, 0, 'WITHSCORES')[2] + 60000 - now, 0
    end
  end
  for _, source in ipairs(sets) do lease_from(source, count, ids) end
  return ids, 0, 0
end

local ids, wait, paused = {}, 0, 0
local last = call('GET', took)
local repeated = last and tonumber(string.match(last, '^%d+')) == arg.call
if repeated then
  for id in string.gmatch(last, ' (%S+)') do ids[#ids + 1] = id end
else
  for _, r in ipairs(arg.results or {}) do settle_notice(r) end
  if arg.pause then call('SET', outbox_key('pause', arg.mailbox), '1', 'PX', arg.pause) end
  ids, wait, paused = lease_notices()
  if #ids > 0 then
    call('SET', took, arg.call .. ' ' .. table.concat(ids, ' '), 'PX', arg.lease)
  elseif last then
    call('DEL', took)
  end
end

local reply = {wait, paused}
for _, id in ipairs(ids) do
  local key = ns .. 'notice:' .. id
  if not repeated or call('HGET', key, 'token') == arg.token then reply[#reply + 1] = {id, call('HGETALL', key)} end
end
return reply

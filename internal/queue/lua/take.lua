-- Settles the notices that a mailer took last time, then leases it the next ones that are due.
-- arg: token (the mailer's), call (counts its calls), to (which channel), count, lease, per_minute,
--   results {id, verdict (sent, later or dead), after, error, alerts}.
-- Returns {milliseconds until per_minute allows another, {id, hash}...}. A second call returns the same notices.
local took = ns .. 'took:' .. arg.token

local function settle_notice(r)
  local key = ns .. 'notice:' .. r.id
  local f = call('HMGET', key, 'to', 'job', 'event', 'token', 'starts')
  local to, job = f[1], job_of(f[2])
  if not to or r.verdict ~= 'sent' and f[4] ~= arg.token then return end
  if r.verdict ~= 'later' then mark_mailed(job, f[5]) end
  if r.verdict == 'sent' then
    leave_lane(r.id, job, to)
    if f[4] ~= arg.token then call('ZREM', ns .. 'outbox:dead', r.id) end
    call('DEL', key)
    if not job then drop_files(r.id) end
    if job and state_of(job) then
      call('RPUSH', ns .. 'sent:' .. job, '{"at":' .. stamp .. ',"event":"' .. f[3] .. '","to":' .. cjson.encode(to) .. '}')
    end
    return
  end
  call('HDEL', key, 'token')
  if r.error then
    call('HSET', key, 'error', r.error)
    call('HINCRBY', key, 'attempts', 1)
  end
  if r.verdict == 'dead' then
    leave_lane(r.id, job, to)
    call('ZADD', ns .. 'outbox:dead', stamp, r.id)
    post(r.alerts)
  else
    call('ZADD', ready(to), now + (r.after or 0), r.id)
  end
end

-- mend readies the heads of lanes that a notice deleted by hand was blocking.
local function mend(id)
  call('ZREM', ready(arg.to), id)
  call('ZREM', ns .. 'outbox', id)
  for _, other in ipairs(call('ZRANGE', ns .. 'outbox', 0, -1)) do
    local f = call('HMGET', ns .. 'notice:' .. other, 'job', 'to')
    if f[2] and call('LINDEX', lane(other, job_of(f[1]), f[2]), 0) == id then leave_lane(id, job_of(f[1]), f[2]) end
  end
end

local function lease_notices()
  local count, wait, rate = arg.count, 0, ns .. 'outbox:rate'
  if arg.per_minute then
    call('ZREMRANGEBYSCORE', rate, '-inf', now - 60000)
    count = math.min(count, arg.per_minute - call('ZCARD', rate))
    if count <= 0 and arg.count > 0 and call('ZCOUNT', ready(arg.to), '-inf', now) > 0 then
      wait = call('ZRANGE', rate, 0, 0, 'WITHSCORES')[2] + 60000 - now
    end
  end
  local ids, deadline = {}, string.format('%.0f', now + arg.lease)
  while #ids < count do
    local due = call('ZRANGEBYSCORE', ready(arg.to), '-inf', now, 'LIMIT', 0, count - #ids)
    if #due == 0 then break end
    for _, id in ipairs(due) do
      if call('HEXISTS', ns .. 'notice:' .. id, 'to') == 0 then
        mend(id)
      else
        call('ZADD', ready(arg.to), deadline, id)
        call('HSET', ns .. 'notice:' .. id, 'token', arg.token)
        if arg.per_minute then call('ZADD', rate, stamp, arg.token .. ':' .. arg.call .. ':' .. id) end
        ids[#ids + 1] = id
      end
    end
  end
  return ids, wait
end

local ids, wait = {}, 0
local last = call('GET', took)
local repeated = last and tonumber(string.match(last, '^%d+')) == arg.call
if repeated then
  for id in string.gmatch(last, ' (%S+)') do ids[#ids + 1] = id end
else
  for _, r in ipairs(arg.results or {}) do settle_notice(r) end
  ids, wait = lease_notices()
  if #ids > 0 then
    call('SET', took, arg.call .. ' ' .. table.concat(ids, ' '), 'PX', arg.lease)
  elseif last then
    call('DEL', took)
  end
end

local reply = {wait}
for _, id in ipairs(ids) do
  local key = ns .. 'notice:' .. id
  if not repeated or call('HGET', key, 'token') == arg.token then reply[#reply + 1] = {id, call('HGETALL', key)} end
end
return reply

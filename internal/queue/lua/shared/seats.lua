-- A licence has seats. The hash `seats` gives each holder's "<licence> <seat>". A holder is a running job or a
-- session; a session and the job that it works on share one seat. A job's hold lasts as long as its slot, and a
-- session's until its score in `sessions`.
--
-- Workers that serve different queues cannot see each other's jobs. So one that finds no seat leaves its queue in
-- `wants:<licence>`, and the others let a job of that queue go first if it has a higher priority or is older.

-- A worker that is fired every minute has come back within this time. A higher priority is waited for so long.
local WANT_BY_PRIORITY = 75000
-- A worker that is up has looked again within this time. Waiting longer for age alone would leave the licence idle.
local WANT_BY_AGE = 3000

local function drop_session(name)
  call('ZREM', ns .. 'sessions', name)
  call('HDEL', ns .. 'seats', name)
end

-- read_seats returns how many seats of each licence are taken, and by licence the seat of each of the worker's
-- own sessions that has no job.
local function read_seats(worker)
  for _, name in ipairs(call('ZRANGEBYSCORE', ns .. 'sessions', '-inf', stamp)) do drop_session(name) end
  local held = call('HGETALL', ns .. 'seats')
  local taken, holders, seat_of = {}, {}, {}
  for i = 1, #held, 2 do
    local seat = held[i + 1]
    seat_of[held[i]] = seat
    holders[seat] = (holders[seat] or 0) + 1
    if holders[seat] == 1 then
      local licence = string.match(seat, '^%S+')
      taken[licence] = (taken[licence] or 0) + 1
    end
  end
  local own = {}
  for _, name in ipairs(worker.sessions or {}) do
    local seat = seat_of[name]
    if seat and holders[seat] == 1 then own[string.match(seat, '^%S+')] = seat end
  end
  return taken, own
end

-- goes_before orders the next jobs of two queues: by priority, then by age.
local function goes_before(a, b)
  return a.priority > b.priority or a.priority == b.priority and a.order < b.order
end

-- read_wants returns the next job of each queue for which a worker has lately found no seat of a licence.
local function read_wants(licence)
  local key = ns .. 'wants:' .. licence
  local noted, wants = call('HGETALL', key), {}
  for i = 1, #noted, 2 do
    local name = noted[i]
    local priority, at, process = string.match(noted[i + 1], '^(%S+) (%S+) (.*)$')
    local head = call('ZRANGE', ns .. 'queue:' .. name, '0', '0', 'WITHSCORES')
    local age = now - tonumber(at)
    if head[1] and age < WANT_BY_PRIORITY and call('HEXISTS', ns .. 'paused', process) == 0 then
      wants[#wants + 1] = {name = name, priority = tonumber(priority), order = tonumber(head[2]), age = age}
    else
      call('HDEL', key, name)
    end
  end
  return wants
end

-- wants_before counts the queues of other workers whose next job should have the licence before this one.
local function wants_before(job, worker)
  local served, count = {}, 0
  for _, q in ipairs(worker.queues) do served[q.name] = true end
  for _, want in ipairs(read_wants(job.queue.licence)) do
    local current = want.priority > job.priority or want.age < WANT_BY_AGE
    if current and not served[want.name] and goes_before(want, job) then count = count + 1 end
  end
  return count
end

-- find_seat returns a seat for a queue's next job: that of the worker's own session, or else a new one. If there
-- is none, it notes that the queue wants one.
local function find_seat(job, worker)
  local q = job.queue
  local taken, own = read_seats(worker)
  local free = q.seats - (taken[q.licence] or 0) + (own[q.licence] and 1 or 0)
  if free > 0 and free > wants_before(job, worker) then return own[q.licence] or q.licence .. ' ' .. worker.token end
  call('HSET', ns .. 'wants:' .. q.licence, q.name, q.priority .. ' ' .. stamp .. ' ' .. q.process)
end

local function take_seat(id, q, seat)
  call('HSET', ns .. 'seats', id, seat)
  call('HDEL', ns .. 'wants:' .. q.licence, q.name)
end

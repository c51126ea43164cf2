-- Every change of state goes through leave and enter, which keep the sets, indexes, slots and row counts in step.
local ENDED = {completed = true, rejected = true, cancelled = true}
local OVER = {completed = true, rejected = true, cancelled = true, failed = true} -- nothing more happens by itself
local NEVER = 9e15 -- the score of a job that waits for something other than a time

-- route_of is what follows the process in the name of a queue: nothing for the default tag without a licence.
local function route_of(tag, licence)
  if not tag and not licence then return '' end
  return ':' .. (tag or '') .. ':' .. (licence or '')
end

local function load(id)
  local hash = ns .. 'job:' .. id
  local f = call('HMGET', hash, 'state', 'process', 'from', 'version', 'order', 'parent', 'row',
    'key', 'twins', 'token', 'op', 'failure', 'touched', 'rows_left', 'tag', 'licence', 'owner')
  if not f[1] then return nil end
  return {id = id, hash = hash, state = f[1], process = f[2], from = f[3], version = tonumber(f[4]),
    order = f[5], parent = f[6], row = f[7], key = f[8], twins = f[9], token = f[10], op = f[11], failure = f[12],
    touched = f[13], batch = f[14], route = route_of(f[15], f[16]), licence = f[16], owner = f[17], writes = {}}
end

local function queue_of(job) return ns .. 'queue:' .. job.process .. job.route end

-- place is a queued request's position in its queue.
local function place(job)
  local rank = job and call('ZRANK', queue_of(job), job.id)
  return rank and rank + 1
end

-- enqueue puts an id in a queue. The set `queues` names those with a route, so that they can be found again.
local function enqueue(process, route, order, id)
  call('ZADD', ns .. 'queue:' .. process .. route, order, id)
  if route ~= '' then call('SADD', ns .. 'queues', process .. route) end
  wake('work')
end

-- set notes a field for record to write, with all the others in one command.
local function set(job, field, value)
  job.writes[#job.writes + 1] = field
  job.writes[#job.writes + 1] = value
end

-- record writes a job at its next version, with a line of history unless there is nothing to say.
local function record(job, by, what, what_ja)
  job.version = job.version + 1
  call('HSET', job.hash, 'state', job.state, 'version', job.version, 'updated_at', stamp, unpack(job.writes))
  job.writes = {}
  note_change(job.id, job.parent)
  if what == '' then return end
  local japanese = what_ja and ',"what_ja":' .. cjson.encode(what_ja) or ''
  call('RPUSH', ns .. 'history:' .. job.id,
    '{"at":' .. stamp .. ',"by":' .. cjson.encode(by) .. ',"what":' .. cjson.encode(what) .. japanese .. '}')
end

local function index(job, add)
  local key = ns .. 'index:' .. job.state .. ':' .. job.process
  local senders_key = key .. ':' .. (job.from or '')
  if add then
    call('ZADD', key, job.order, job.id)
    call('ZADD', senders_key, job.order, job.id)
  else
    call('ZREM', key, job.id)
    call('ZREM', senders_key, job.id)
  end
  if job.state == 'failed' then
    for twin in string.gmatch(job.twins or '', '%S+') do call(add and 'SADD' or 'SREM', ns .. 'twin:' .. twin, job.id) end
  end
end

-- free_slot gives back what a job held while it ran: its slot, and the seat of its licence.
local function free_slot(id, may_have_seat)
  call('HDEL', ns .. 'slots', id)
  if may_have_seat then call('HDEL', ns .. 'seats', id) end
  wake('work')
end

-- leave takes a job out of its state. A step that is stopped from outside keeps its slot until it has ended.
local function leave(job, stopping)
  if job.state == 'queued' then
    local was_in_queue = call('ZREM', queue_of(job), job.id) == 1
    if job.parent then unqueue_row(job, was_in_queue) end
  elseif job.state == 'running' then
    if stopping then
      call('ZADD', ns .. 'stopping', call('ZSCORE', ns .. 'running', job.id) or now, job.id)
    else
      free_slot(job.id, job.licence)
    end
    call('ZREM', ns .. 'running', job.id)
    call('HDEL', job.hash, 'token')
  elseif ENDED[job.state] then
    call('ZREM', ns .. 'ended', job.id)
    call('HDEL', job.hash, 'ended_at')
  else
    call('ZREM', ns .. job.state, job.id)
    if job.state == 'waiting' then call('ZREM', ns .. 'unread:' .. mailbox_of(job), job.id) end
    if job.batch then unfeed(job) end
  end
  if job.parent then count_row(job, -1) else index(job, false) end
end

local function tally(state)
  local key = ns .. 'outcomes:' .. math.floor(now / 3600000)
  if call('HINCRBY', key, state, 1) == 1 then call('PEXPIRE', key, 26 * 3600000) end
end

-- enter puts a job in a state. due is when a running, delayed or waiting job next needs looking at.
local function enter(job, state, due)
  local news = job.state ~= state or job.version == 0
  job.state = state
  if job.parent then count_row(job, 1) else index(job, true) end
  if state == 'queued' and job.parent then
    queue_row(job)
  elseif state == 'queued' then
    enqueue(job.process, job.route, job.order, job.id)
  elseif OVER[state] then
    if ENDED[state] then set(job, 'ended_at', stamp) end
    if not job.parent then
      call('ZADD', ns .. (ENDED[state] and 'ended' or 'failed'), stamp, job.id)
      if news then tally(state) end
    end
  else
    call('ZADD', ns .. state, due or NEVER, job.id)
  end
end

local function move(job, state, due, by, what)
  leave(job, state == 'cancelled')
  enter(job, state, due)
  record(job, by, what)
end

-- holder returns the job other than id that holds a business key.
local function holder(process, key, id)
  local other = key and call('HGET', ns .. 'keys:' .. process, key)
  return other ~= id and other
end

local function release_key(job)
  if job.key and call('HGET', ns .. 'keys:' .. job.process, job.key) == job.id then
    call('HDEL', ns .. 'keys:' .. job.process, job.key)
  end
end

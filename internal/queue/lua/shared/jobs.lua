-- Every change of state goes through move, which keeps the sets, indexes, slots and row counts in step.
local ENDED = {completed = true, rejected = true, cancelled = true}
local NEVER = 9e15 -- the score of a job that waits for its rows

local function load(id)
  local f = call('HMGET', ns .. 'job:' .. id, 'state', 'process', 'from', 'version', 'order', 'parent', 'row',
    'key', 'twins', 'token', 'op', 'failure', 'touched', 'rows_left')
  if not f[1] then return nil end
  return {id = id, hash = ns .. 'job:' .. id, state = f[1], process = f[2], from = f[3], version = tonumber(f[4]),
    order = f[5], parent = f[6], row = f[7], key = f[8], twins = f[9], token = f[10], op = f[11], failure = f[12],
    touched = f[13], batch = f[14], writes = {}}
end

-- place is a queued request's position in its queue.
local function place(job)
  local rank = job and call('ZRANK', ns .. 'queue:' .. job.process, job.id)
  return rank and rank + 1
end

-- set notes a field for record to write, with all the others in one command.
local function set(job, field, value)
  job.writes[#job.writes + 1] = field
  job.writes[#job.writes + 1] = value
end

local function record(job, by, what)
  job.version = job.version + 1
  call('HSET', job.hash, 'state', job.state, 'version', job.version, 'updated_at', stamp, unpack(job.writes))
  job.writes = {}
  call('RPUSH', ns .. 'history:' .. job.id,
    '{"at":' .. stamp .. ',"by":' .. cjson.encode(by) .. ',"what":' .. cjson.encode(what) .. '}')
end

-- A batch keeps one row in its process's queue and the rest in a backlog. Each next row joins at the back,
-- so a long batch takes turns with other requests.
local function feed(parent, process)
  local hash = ns .. 'job:' .. parent
  local f = call('HMGET', hash, 'state', 'next_row')
  if f[1] ~= 'waiting' or f[2] then return end
  local row = call('ZPOPMIN', ns .. 'backlog:' .. parent)[1]
  if not row then return end
  call('HSET', hash, 'next_row', row)
  call('ZADD', ns .. 'queue:' .. process, call('INCR', ns .. 'sequence'), row)
  wake('work')
end

local function unfeed(parent)
  local row = call('HGET', parent.hash, 'next_row')
  if not row then return end
  call('HDEL', parent.hash, 'next_row')
  call('ZREM', ns .. 'queue:' .. parent.process, row)
  call('ZADD', ns .. 'backlog:' .. parent.id, string.match(row, '%d+$'), row)
end

-- count adds n to the parent's count of rows in this row's state.
local function count(row, n)
  if not state_of(row.parent) then return end
  local hash = ns .. 'job:' .. row.parent
  local over = ENDED[row.state] or row.state == 'failed'
  call('HINCRBY', hash, over and 'rows_' .. row.state or 'rows_left', n)
  if row.state == 'failed' and row.failure == 'unknown' then call('HINCRBY', hash, 'rows_unknown', n) end
end

-- settle makes a waiting batch due once no row is left, and returns whether it did.
local function settle(parent)
  local f = call('HMGET', ns .. 'job:' .. parent, 'state', 'rows_left')
  if f[1] ~= 'waiting' then return false end
  call('ZADD', ns .. 'waiting', f[2] == '0' and now or NEVER, parent)
  return f[2] == '0'
end

local function index(job, add)
  local key = ns .. 'index:' .. job.state .. ':' .. job.process
  for _, name in ipairs({key, key .. ':' .. job.from}) do
    if add then call('ZADD', name, job.order, job.id) else call('ZREM', name, job.id) end
  end
  if job.state == 'failed' then
    for twin in string.gmatch(job.twins or '', '%S+') do call(add and 'SADD' or 'SREM', ns .. 'twin:' .. twin, job.id) end
  end
end

-- leave takes a job out of its state. A step that is stopped from outside keeps its slot until it has ended.
local function leave(job, stopping)
  if job.state == 'queued' then
    if call('ZREM', ns .. 'queue:' .. job.process, job.id) == 1 and job.parent then
      call('HDEL', ns .. 'job:' .. job.parent, 'next_row')
      feed(job.parent, job.process)
    elseif job.parent then
      call('ZREM', ns .. 'backlog:' .. job.parent, job.id)
    end
  elseif job.state == 'running' then
    if stopping then
      call('ZADD', ns .. 'stopping', call('ZSCORE', ns .. 'running', job.id) or now, job.id)
    else
      call('HDEL', ns .. 'slots', job.id)
      wake('work')
    end
    call('ZREM', ns .. 'running', job.id)
    call('HDEL', job.hash, 'token')
  elseif ENDED[job.state] then
    call('ZREM', ns .. 'ended', job.id)
    call('HDEL', job.hash, 'ended_at')
  else
    call('ZREM', ns .. job.state, job.id)
    if job.batch then unfeed(job) end
  end
  if job.parent then count(job, -1) else index(job, false) end
end

local function tally(state)
  local key = ns .. 'outcomes:' .. math.floor(now / 3600000)
  if call('HINCRBY', key, state, 1) == 1 then call('PEXPIRE', key, 26 * 3600000) end
end

-- enter puts a job in a state. due is when a running, delayed or waiting job next needs looking at.
local function enter(job, state, due)
  local news = job.state ~= state or job.version == 0
  job.state = state
  if job.parent then count(job, 1) else index(job, true) end
  if state == 'queued' and job.parent then
    call('ZADD', ns .. 'backlog:' .. job.parent, job.row, job.id)
    feed(job.parent, job.process)
  elseif state == 'queued' then
    call('ZADD', ns .. 'queue:' .. job.process, job.order, job.id)
    wake('work')
  elseif ENDED[state] or state == 'failed' then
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

-- await_rows starts the rows of a batch that has just entered waiting.
local function await_rows(job)
  feed(job.id, job.process)
  return settle(job.id)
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

-- lose tidies up after a job whose hash was deleted by hand, and leaves its id for the upkeep to report.
local function lose(id, state)
  call('ZREM', ns .. state, id)
  call('HDEL', ns .. 'slots', id)
  call('SADD', ns .. 'lost', id)
  for _, process in ipairs(call('SMEMBERS', ns .. 'processes')) do
    call('ZREM', ns .. 'queue:' .. process, id)
    call('ZREM', ns .. 'index:' .. state .. ':' .. process, id)
  end
  local parent = string.match(id, '^(.*)%-%d+$')
  parent = parent and load(parent)
  if parent then
    count({parent = parent.id, state = state}, -1)
    count({parent = parent.id, state = 'failed', failure = 'unknown'}, 1)
    if call('HGET', parent.hash, 'next_row') == id then call('HDEL', parent.hash, 'next_row') end
    await_rows(parent)
  end
  if call('EXISTS', ns .. 'rows:' .. id) == 1 then call('HSET', ns .. 'cancelling', id, 0) end
  call('ZADD', ns .. 'ended', stamp, id) -- so that its files, history and rows are purged in their time
end

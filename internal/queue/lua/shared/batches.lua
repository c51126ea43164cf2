-- A batch keeps one row in a queue and the rest in a backlog. Each next row joins at the back, so a long batch
-- takes turns with other requests. Each route has its own backlog, so rows that wait for one machine or licence
-- hold up no others.

-- awaits_rows takes a batch's state and what it waits for, which data of format 1 does not say.
local function awaits_rows(state, waits_for)
  return state == 'waiting' and (waits_for or 'rows') == 'rows'
end

-- routes_of lists the routes that a batch's rows have taken.
local function routes_of(id)
  local routes = call('SMEMBERS', ns .. 'routes:' .. id)
  routes[#routes + 1] = ''
  return routes
end

-- feed moves the first row of a backlog to its queue, unless the batch has one there.
local function feed(parent, process, route)
  local hash = ns .. 'job:' .. parent
  local f = call('HMGET', hash, 'state', 'waits_for', 'next_row' .. route)
  if f[3] or not awaits_rows(f[1], f[2]) then return end
  local row = call('ZPOPMIN', ns .. 'backlog:' .. parent .. route)[1]
  if not row then return end
  call('HSET', hash, 'next_row' .. route, row)
  enqueue(process, route, call('INCR', ns .. 'sequence'), row)
end

-- unfeed takes a batch's rows out of the queues.
local function unfeed(parent)
  for _, route in ipairs(routes_of(parent.id)) do
    local row = call('HGET', parent.hash, 'next_row' .. route)
    if row then
      call('HDEL', parent.hash, 'next_row' .. route)
      call('ZREM', ns .. 'queue:' .. parent.process .. route, row)
      call('ZADD', ns .. 'backlog:' .. parent.id .. route, string.match(row, '%d+$'), row)
    end
  end
end

local function queue_row(row)
  if row.route ~= '' then call('SADD', ns .. 'routes:' .. row.parent, row.route) end
  call('ZADD', ns .. 'backlog:' .. row.parent .. row.route, row.row, row.id)
  feed(row.parent, row.process, row.route)
end

local function unqueue_row(row, was_in_queue)
  if was_in_queue then
    call('HDEL', ns .. 'job:' .. row.parent, 'next_row' .. row.route)
    feed(row.parent, row.process, row.route)
  else
    call('ZREM', ns .. 'backlog:' .. row.parent .. row.route, row.id)
  end
end

local function drop_backlogs(id)
  for _, route in ipairs(routes_of(id)) do call('DEL', ns .. 'backlog:' .. id .. route) end
  call('DEL', ns .. 'routes:' .. id)
end

-- count_row adds n to the batch's count of rows in this row's state.
local function count_row(row, n)
  if not state_of(row.parent) then return end
  local hash = ns .. 'job:' .. row.parent
  call('HINCRBY', hash, OVER[row.state] and 'rows_' .. row.state or 'rows_left', n)
  if row.state == 'failed' and row.failure == 'unknown' then call('HINCRBY', hash, 'rows_unknown', n) end
end

-- settle makes a batch that waits for its rows due once none is left, and returns whether it did.
local function settle(parent)
  local f = call('HMGET', ns .. 'job:' .. parent, 'state', 'waits_for', 'rows_left')
  if not awaits_rows(f[1], f[2]) then return false end
  call('ZADD', ns .. 'waiting', f[3] == '0' and stamp or NEVER, parent)
  return f[3] == '0'
end

-- start_rows starts the rows of a batch that has just entered waiting, and returns whether it is due already.
local function start_rows(job)
  for _, route in ipairs(routes_of(job.id)) do feed(job.id, job.process, route) end
  return settle(job.id)
end

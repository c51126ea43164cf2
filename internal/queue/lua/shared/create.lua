-- create stores a new job. If its business key is held, it is stored as rejected and create returns false.
local function create(new, by)
  local hash = ns .. 'job:' .. new.id
  call('HSET', hash, 'state', new.state, 'version', 0, 'created_at', stamp, unpack(new.set))
  local job = load(new.id)
  new.route = job.route -- for the caller to find its place
  local state, what = new.state, new.what
  local taken = holder(job.process, job.key, job.id)
  if taken then
    state, what = 'rejected', 'rejected: its key is held by job ' .. taken
    call('HSET', hash, 'reason', new.taken)
    call('HDEL', hash, 'key')
  elseif job.key then
    call('HSET', ns .. 'keys:' .. job.process, job.key, job.id)
  end
  if not job.parent then
    job.order = call('INCR', ns .. 'sequence')
    set(job, 'order', job.order)
    call('SADD', ns .. 'processes', job.process)
  end
  enter(job, state)
  record(job, by, what)
  return not taken
end

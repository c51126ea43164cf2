-- lose tidies up after a job whose hash was deleted by hand, and leaves its id for the upkeep to report.
local function lose(id, state)
  call('ZREM', ns .. state, id)
  free_slot(id, true)
  call('SADD', ns .. 'lost', id)
  for _, process in ipairs(call('SMEMBERS', ns .. 'processes')) do
    call('ZREM', ns .. 'queue:' .. process, id)
    call('ZREM', ns .. 'index:' .. state .. ':' .. process, id)
  end
  local parent = string.match(id, '^(.*)%-%d+$')
  parent = parent and load(parent)
  if parent then
    count_row({parent = parent.id, state = state}, -1)
    count_row({parent = parent.id, state = 'failed', failure = 'unknown'}, 1)
    for _, route in ipairs(routes_of(parent.id)) do
      if call('HGET', parent.hash, 'next_row' .. route) == id then call('HDEL', parent.hash, 'next_row' .. route) end
    end
    start_rows(parent)
  end
  if call('EXISTS', ns .. 'rows:' .. id) == 1 then call('HSET', ns .. 'cancelling', id, 0) end
  call('ZADD', ns .. 'ended', stamp, id) -- so that its files, history and rows are purged in their time
end

-- Turns the records on, and lists the jobs from before. arg is one of
--   nothing: from now on changes are listed, and no job is purged before its record is safe;
--   afresh: also forgets what was recorded, since the database does not have it;
--   count_from: numbers further changes above this, which the database has from before Redis was restored;
--   ids: lists these requests, with all their rows;
--   done: notes that every request has been listed.
local key = ns .. 'records'
if call('HSETNX', key, 'changes', call('GET', ns .. 'records:off') or 0) == 1 then call('DEL', ns .. 'records:off') end
if arg.afresh then call('HDEL', key, 'taken_in', 'handed', 'mails') end
if arg.count_from and tonumber(call('HGET', key, 'changes')) < tonumber(arg.count_from) then
  call('HSET', key, 'changes', arg.count_from)
end
for _, id in ipairs(arg.ids or {}) do
  note_change(id)
  call('ZREM', ns .. 'unfreed', id) -- until it is recorded
  if call('EXISTS', ns .. 'rows:' .. id) == 1 then
    -- Rows get the score 0, which no change has. Those that are listed already keep theirs.
    local rows = ns .. 'unrecorded:' .. id
    call('ZUNIONSTORE', rows, 2, rows, ns .. 'rows:' .. id, 'WEIGHTS', 1, 0)
  end
end
if arg.done then call('HSET', key, 'taken_in', stamp) end
return 1

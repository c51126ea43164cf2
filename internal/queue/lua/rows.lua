-- Prepares some of a batch's rows, for the holder of its lease. None runs until the batch waits for them.
-- arg: id, token, by, and one of
--   rows: creates those that do not exist yet, so a second call or a second worker doubles none;
--   reopen: queues the failed rows numbered above it again;
--   discard: deletes rows.
-- Returns -1 if the lease is lost, 0 when done, and otherwise where to go on.
local job = load(arg.id)
if not job or job.token ~= arg.token then return -1 end

if arg.discard then
  if erase_rows(job.id, true) then return 1 end
  call('HDEL', job.hash, 'rows_left', 'rows_completed', 'rows_rejected', 'rows_failed', 'rows_cancelled', 'rows_unknown',
    'rows_repeats')
  drop_backlogs(job.id)
  return 0
end

if not job.batch then -- any rows are those of a batch that was deleted by hand, and now starts again from its mail
  while erase_rows(job.id) do end
  drop_backlogs(job.id)
  call('HDEL', ns .. 'cancelling', job.id)
end
call('HINCRBY', job.hash, 'rows_left', 0)
if arg.reopen then
  return each_row(job.id, arg.reopen, function(row)
    if row.state ~= 'failed' then return end
    move(row, 'queued', nil, arg.by, 'retried with its batch')
    call('HDEL', row.hash, 'reason', 'failure')
  end)
end

-- create_row stores a row. One that repeats a row of an earlier request is held back as rejected.
local function create_row(new)
  local first = first_equal(new.id, job.id, new.repeats)
  if not first then
    if create(new, arg.by) then note_recent(new.id, new.repeats) end
    return
  end
  new.state, new.what = 'rejected', 'held back, since it equals ' .. first
  local row = ns .. 'job:' .. new.id
  create(new, arg.by)
  release_key(load(new.id))
  call('HDEL', row, 'key')
  call('HSET', row, 'repeats', first, 'reason', new.repeats.reason)
  call('HINCRBY', job.hash, 'rows_repeats', 1)
end

for _, new in ipairs(arg.rows or {}) do
  if call('ZADD', ns .. 'rows:' .. job.id, new.row, new.id) == 1 then create_row(new) end
end
return 0

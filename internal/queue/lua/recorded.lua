-- Notes what the records now have. A job that has changed again since it was read stays listed.
-- arg: jobs {id, change, batch}, with rows before their batch; handed (the database's highest change); mails (the
-- ordinal of the last mail, as text).
if call('EXISTS', ns .. 'records') == 0 then return 0 end

local function is_unchanged(list, entry) return tonumber(call('ZSCORE', list, entry.id) or -1) == entry.change end

local function request_recorded(id)
  call('ZREM', ns .. 'unrecorded', id)
  if not ENDED[state_of(id) or ''] then
    call('ZREM', ns .. 'unfreed', id)
  elseif call('EXISTS', ns .. 'files:' .. id, ns .. 'rows:' .. id) > 0 then
    call('ZADD', ns .. 'unfreed', stamp, id)
  else
    allow_purge(id)
  end
end

for _, entry in ipairs(arg.jobs or {}) do
  if entry.batch then
    local rows = ns .. 'unrecorded:' .. entry.batch
    if is_unchanged(rows, entry) then call('ZREM', rows, entry.id) end
  elseif is_unchanged(ns .. 'unrecorded', entry) and call('EXISTS', ns .. 'unrecorded:' .. entry.id) == 0 then
    request_recorded(entry.id)
  end
end

local function raise(field, to)
  if to and tonumber(to) > tonumber(call('HGET', ns .. 'records', field) or 0) then call('HSET', ns .. 'records', field, to) end
end
raise('handed', arg.handed)
raise('mails', arg.mails)
trim_mails()
return 1

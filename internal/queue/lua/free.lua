-- Frees files of an ended request, or of its rows, that the store now has.
-- arg: id, version (at which the files were listed), owners {id, files {id, json}}, and
--   last: nothing of this request is left to store; or later: only put the request off for so many milliseconds.
-- Returns 0 if the request has changed or must keep its files, and otherwise 1.
local job = load(arg.id)
if not job or not ENDED[job.state] then
  call('ZREM', ns .. 'unfreed', arg.id)
  return 0
end
local due = call('ZSCORE', ns .. 'unfreed', job.id)
if not due or tonumber(due) > now then return 0 end
if arg.later or has_open_owner(job) or call('ZSCORE', ns .. 'unrecorded', job.id) then
  call('ZADD', ns .. 'unfreed', now + (arg.later or 60000), job.id)
  return 0
end
if job.version ~= arg.version then return 0 end -- The change is recorded, so its files can be listed again at once.

for _, owner in ipairs(arg.owners or {}) do
  -- A failed row of a rejected batch may yet run again, on a machine that has only Redis.
  if job.state ~= 'rejected' or ENDED[state_of(owner.id) or ''] then
    for _, file in ipairs(owner.files) do call('HSET', ns .. 'freed:' .. owner.id, file.id, file.json) end
    drop_files(owner.id)
  end
end
if arg.last then allow_purge(job.id) end
return 1

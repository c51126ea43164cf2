-- Erases an ended request before its time. Its business keys stay held, and its mail is still known.
-- arg: id, created_at, version; unrecorded (erase it even if the records lack its latest change).
-- Returns 1 while there are more rows to erase, 0 when it is gone, and -1 if it must stay.
local job = load(arg.id)
if not job then return 0 end
-- A later job with this id is another run of the same mail, after Redis had forgotten the first.
if tonumber(call('HGET', job.hash, 'created_at') or 0) > arg.created_at then return 0 end
if job.version > arg.version then return -1 end
if not ENDED[job.state] or has_open_owner(job) or call('HEXISTS', ns .. 'cancelling', job.id) == 1 then return -1 end
if not arg.unrecorded and call('ZSCORE', ns .. 'unrecorded', job.id) then return -1 end
if erase_rows(job.id) then return 1 end
index(job, false)
erase(job.id)
remember('job:' .. job.id)
for _, name in ipairs({'ended', 'unrecorded', 'unfreed'}) do call('ZREM', ns .. name, job.id) end
return 0

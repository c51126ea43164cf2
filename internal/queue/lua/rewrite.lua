-- Writes jobs' fields in the new format. That is no change of a job, so its version and history stay.
-- arg.jobs: {id, version, progress (as it was read), set, unset}. Returns the ids of those that have changed since.
local stale = {}
for _, job in ipairs(arg.jobs) do
  local hash = ns .. 'job:' .. job.id
  local f = call('HMGET', hash, 'version', 'progress')
  if tonumber(f[1] or 0) ~= job.version or (f[2] or '') ~= job.progress then
    stale[#stale + 1] = job.id
  else
    if job.set then call('HSET', hash, unpack(job.set)) end
    if job.unset then call('HDEL', hash, unpack(job.unset)) end
  end
end
return stale

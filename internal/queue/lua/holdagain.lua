-- Holds business keys and names again, after Redis was restored or lost.
-- arg: keys {process, key, job}; seen (names of mails and jobs that must not act again).
-- Returns the other jobs that had taken one of the keys, each followed by the job that has it now.
local displaced = {}
for _, held in ipairs(arg.keys or {}) do
  local other = holder(held.process, held.key, held.job)
  if other then
    displaced[#displaced + 1] = other
    displaced[#displaced + 1] = held.job
  end
  call('HSET', ns .. 'keys:' .. held.process, held.key, held.job)
end
for _, name in ipairs(arg.seen or {}) do call('ZADD', ns .. 'seen', 'NX', stamp, name) end
return displaced

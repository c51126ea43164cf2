-- Gives notices another try now, or with arg.drop deletes dead ones. arg.ids. Returns how many it changed.
local changed = 0
for _, id in ipairs(arg.ids) do
  local key = ns .. 'notice:' .. id
  local f = call('HMGET', key, 'to', 'job', 'token')
  if call('ZREM', ns .. 'outbox:dead', id) == 1 then
    changed = changed + 1
    if arg.drop or not f[1] then
      call('DEL', key)
      drop_files(id)
    else
      call('HDEL', key, 'attempts')
      line_up(id, job_of(f[2]), f[1])
    end
  elseif f[1] and not f[3] and not arg.drop then
    changed = changed + call('ZADD', ready(f[1]), 'XX', 'CH', now, id)
    wake('send')
  end
end
return changed

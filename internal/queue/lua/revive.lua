-- Gives notices another try now, or with arg.drop deletes dead ones. arg.ids. Returns how many it changed.
local changed = 0
for _, id in ipairs(arg.ids) do
  local key = ns .. 'notice:' .. id
  local n = load_notice(id)
  if call('ZREM', ns .. 'outbox:dead', id) == 1 then
    changed = changed + 1
    if arg.drop or not n then
      call('DEL', key)
      drop_files(id)
    else
      call('HDEL', key, 'attempts', 'bounced')
      line_up(n)
    end
  elseif n and not n.token and not arg.drop then
    changed = changed + call('ZADD', ready(n), 'XX', 'CH', now, id)
    wake('send')
  end
end
return changed

-- Deletes unsent notices, dead or not. A clock that one was to start begins now. arg: ids.
for _, id in ipairs(arg.ids) do
  local n = load_notice(id)
  if n then
    leave_lane(n)
    mark_mailed(n.job, n.starts)
  end
  call('ZREM', ns .. 'outbox:dead', id)
  call('DEL', ns .. 'notice:' .. id)
  drop_files(id)
end
return 1

-- Takes back a notice that has bounced: it becomes dead or, with arg.without_files, is sent again without its files.
-- arg: once (names the report), id, error, without_files, alerts. Returns 1 if it changed anything.
local key = ns .. 'notice:' .. arg.id
if seen(arg.once) or call('ZSCORE', ns .. 'outbox:dead', arg.id) then return 0 end

local settled = call('EXISTS', ns .. 'delivered:' .. arg.id) == 1
if settled then
  call('RENAME', ns .. 'delivered:' .. arg.id, key)
  call('PERSIST', key)
end
local n = load_notice(arg.id)
if not n then return 0 end
remember(arg.once)
if not settled then leave_lane(n) end
call('HDEL', key, 'token')
call('HSET', key, 'error', arg.error)
call('HINCRBY', key, 'attempts', 1)

-- A mailer that has yet to report would take a second sending for its own, so such a notice dies instead.
if arg.without_files and settled then
  call('HSET', key, 'blocked', '1')
  line_up(n)
  return 1
end
call('HSET', key, 'bounced', '1')
call('ZADD', ns .. 'outbox:dead', stamp, n.id)
mark_mailed(n.job, n.starts)
post(arg.alerts)
return 1

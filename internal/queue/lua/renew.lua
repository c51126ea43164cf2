-- Extends a lease, however late, while its token is current. Returns 1, or 0 if the job is no longer the caller's.
-- A job that was cancelled under the caller keeps its slot and seat for another lease, while its step is stopped.
-- arg: id, token, lease.
if call('HGET', ns .. 'job:' .. arg.id, 'token') == arg.token then
  call('ZADD', ns .. 'running', now + arg.lease, arg.id)
  return 1
end
if holds_slot(arg.id, arg.token) then call('ZADD', ns .. 'stopping', 'XX', now + arg.lease, arg.id) end
return 0

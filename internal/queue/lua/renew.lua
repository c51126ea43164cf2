-- Extends a lease, however late, while its token is current. Returns 1, or 0 if the job is no longer the caller's.
-- arg: id, token, lease.
if call('HGET', ns .. 'job:' .. arg.id, 'token') ~= arg.token then return 0 end
call('ZADD', ns .. 'running', now + arg.lease, arg.id)
return 1

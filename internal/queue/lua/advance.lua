-- Records how far the holder has got with a job that stays running, and renews its lease. That is half of all
-- changes, and needs few of the helpers that update.lua has to define. arg and the reply are as for update.lua.
local job = load(arg.id)
if not job then return {'missing'} end
if job.op == arg.op then return {'ok', {job.version}, 0} end
if job.version ~= arg.version or job.token ~= arg.token then return {'conflict'} end

call('ZADD', ns .. 'running', now + arg.after, job.id)
job.writes = arg.set or {}
set(job, 'op', arg.op)
if arg.unset then call('HDEL', job.hash, unpack(arg.unset)) end
record(job, arg.by, arg.what, arg.what_ja)
post(arg.notices)
return {'ok', {job.version}, 0}

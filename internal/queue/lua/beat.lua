-- Records that a stage ran. arg: stage, host, error (if it could not do its work), serves (a worker's queues, by name),
--   without_records (it is a `send` whose settings have none).
local key = ns .. 'stage:' .. arg.stage
call('HSET', key, 'ran_at', now, 'host', arg.host, 'error', arg.error or '')
call(arg.error and 'HSETNX' or 'HSET', key, 'worked_at', now)
for _, process in ipairs(arg.serves or {}) do call('HSET', ns .. 'served', process, now) end
if arg.without_records then stop_records() end
return 1

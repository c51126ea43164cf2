-- Records that a worker ran, and forgets those that have been silent for a week. arg.name: its tags and host.
local week = 7 * 24 * 3600 * 1000
call('ZADD', ns .. 'workers', now, arg.name)
call('ZREMRANGEBYSCORE', ns .. 'workers', '-inf', now - week)
return 1

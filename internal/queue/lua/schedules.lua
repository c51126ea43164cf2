-- Notes how far schedules have been followed. arg: names and at (the caller's clock); forget (names to drop).
for _, name in ipairs(arg.names or {}) do call('HSET', ns .. 'schedules', name, arg.at) end
for _, name in ipairs(arg.forget or {}) do call('HDEL', ns .. 'schedules', name) end
return 1

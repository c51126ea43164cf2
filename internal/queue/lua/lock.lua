-- Takes, extends or (with a lease of 0) gives up a lock. arg: name, token, lease. Returns 0 if another holds it.
local key = ns .. 'lock:' .. arg.name
local owner = call('GET', key)
if owner and owner ~= arg.token then return 0 end
if arg.lease > 0 then call('SET', key, arg.token, 'PX', arg.lease) else call('DEL', key) end
return 1

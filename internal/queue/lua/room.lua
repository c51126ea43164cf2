-- Returns the bytes that fit below 80% of maxmemory, or nothing where Redis has no limit or does not say.
local info = redis.pcall('INFO', 'memory')
local limit = type(info) == 'string' and tonumber(string.match(info, '\nmaxmemory:(%d+)'))
if not limit or limit == 0 then return false end
return math.floor(limit * 0.8) - tonumber(string.match(info, 'used_memory:(%d+)'))

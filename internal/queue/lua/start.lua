-- The start of every script. KEYS[1] is the namespace's format key, which sends the script to the right
-- Cluster node. ARGV[1] is a JSON object of named arguments, and ARGV[2] the format that the caller reads.
-- Stored JSON stays opaque to scripts. All time comes from Redis.
local call = redis.call
local ns = string.sub(KEYS[1], 1, -string.len('format') - 1)
local arg = cjson.decode(ARGV[1])

local format = call('GET', KEYS[1])
local readable = format == ARGV[2] or format == '1' and arg.any_format -- for scripts that only read, or migrate
if format and not readable then
  return redis.error_reply('FORMAT ' .. format)
end
-- A full Redis refuses only a script's first write, and never a DEL. So work that is under way can finish.
call('DEL', ns .. 'nothing')
if not format and not arg.any_format then call('SET', KEYS[1], ARGV[2]) end

local clock = call('TIME')
local now = tonumber(clock[1]) * 1000 + math.floor(tonumber(clock[2]) / 1000)
local stamp = string.format('%.0f', now) -- as text, which Redis would otherwise make of it at each use

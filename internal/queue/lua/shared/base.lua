-- The start of every script. KEYS[1] is the namespace's format key, which sends the script to the right
-- Cluster node; ARGV[1] is a JSON object of named arguments. Stored JSON stays opaque to scripts.
local call = redis.call
local ns = string.sub(KEYS[1], 1, -string.len('format') - 1)
local arg = cjson.decode(ARGV[1])

local format = call('GET', KEYS[1])
if format and format ~= '1' then
  return redis.error_reply('FORMAT ' .. format)
end
-- A full Redis refuses only a script's first write, and never a DEL. So work that is under way can finish.
call('DEL', ns .. 'nothing')
if not format then call('SET', KEYS[1], '1') end

local clock = call('TIME')
local now = tonumber(clock[1]) * 1000 + math.floor(tonumber(clock[2]) / 1000)
local stamp = string.format('%.0f', now) -- as text, which Redis would otherwise make of it at each use

-- wake tells stages that stay up to look for work. They also poll, so a Redis user may lack the right.
local woken = {}
local function wake(stage)
  if not woken[stage] then
    woken[stage] = true
    redis.pcall('PUBLISH', ns .. 'wake', stage)
  end
end

local function state_of(id) return call('HGET', ns .. 'job:' .. id, 'state') end
local function seen(name) return call('ZSCORE', ns .. 'seen', name) end
local function remember(name) call('ZADD', ns .. 'seen', stamp, name) end

-- missing returns the name of an uploaded file that Redis does not hold in full.
local function missing(files)
  for _, file in ipairs(files or {}) do
    if call('STRLEN', ns .. 'file:' .. file.id) ~= file.size then return file.name end
  end
end

-- keep gives uploaded files an owner, a job or a notice. Until then they expire.
local function keep(owner, files)
  for _, file in ipairs(files or {}) do
    call('PERSIST', ns .. 'file:' .. file.id)
    call('SADD', ns .. 'files:' .. owner, file.id)
  end
end

local function drop_files(owner)
  for _, id in ipairs(call('SMEMBERS', ns .. 'files:' .. owner)) do call('UNLINK', ns .. 'file:' .. id) end
  call('DEL', ns .. 'files:' .. owner)
end

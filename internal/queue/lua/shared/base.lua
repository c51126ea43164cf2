local woken = {}

-- wake tells stages that stay up to look for work. They also poll, so a Redis user may lack the right.
local function wake(stage)
  if not woken[stage] then
    woken[stage] = true
    redis.pcall('PUBLISH', ns .. 'wake', stage)
  end
end

local function state_of(id) return call('HGET', ns .. 'job:' .. id, 'state') end
local function seen(name) return call('ZSCORE', ns .. 'seen', name) end
local function remember(name) call('ZADD', ns .. 'seen', stamp, name) end

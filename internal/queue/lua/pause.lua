-- Holds or frees a process's queue, and records who did. arg: process, by, hold. Returns 1 if that changed it.
local changed
if arg.hold then
  changed = call('HSETNX', ns .. 'paused', arg.process, 'by ' .. arg.by)
else
  changed = call('HDEL', ns .. 'paused', arg.process)
  call('HDEL', ns .. 'streaks', arg.process)
  wake('work')
end
if changed == 1 then
  local what = (arg.hold and 'paused ' or 'resumed ') .. arg.process
  call('LPUSH', ns .. 'pauses', '{"at":' .. now .. ',"by":' .. cjson.encode(arg.by) .. ',"what":' .. cjson.encode(what) .. '}')
  call('LTRIM', ns .. 'pauses', 0, 999)
end
return changed

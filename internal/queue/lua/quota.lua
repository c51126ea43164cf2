-- Counts a mail against an hourly quota. The hour begins with its first mail, and a mail is counted once.
-- arg: name, mail, limit, at (the caller's clock). Returns 0 if the mail fits, else the milliseconds left of the hour.
local key = ns .. 'quota:' .. arg.name
local ends = tonumber(call('HGET', key, 'ends') or 0)
if ends <= arg.at then
  ends = arg.at + 3600000
  call('DEL', key)
  call('HSET', key, 'ends', string.format('%.0f', ends))
  call('PEXPIRE', key, 3600000)
end
if call('HEXISTS', key, arg.mail) == 1 then return 0 end
if call('HLEN', key) - 1 >= arg.limit then return ends - arg.at end
call('HSET', key, arg.mail, '')
return 0

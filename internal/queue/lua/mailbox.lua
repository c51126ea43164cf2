-- Changes what is known about a mailbox. arg: name, and any of cursor, pause (milliseconds for which its server is
-- to be left unread), failing or working (a stage). Returns the milliseconds for which that stage has been failing.
local key = ns .. 'mailbox:' .. arg.name
if arg.cursor then call('HSET', key, 'cursor', arg.cursor) end
if arg.pause then call('HSET', key, 'paused_until', string.format('%.0f', now + arg.pause)) end
if arg.working then call('HDEL', key, 'failing:' .. arg.working) end
if not arg.failing then return 0 end
call('HSETNX', key, 'failing:' .. arg.failing, stamp)
return now - tonumber(call('HGET', key, 'failing:' .. arg.failing))

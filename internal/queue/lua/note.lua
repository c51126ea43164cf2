-- Adds mails to a list of those that stay in an inbox, each scored by when it drops off the list.
-- arg: list, mails, keep (milliseconds).
local key = ns .. arg.list
local last = string.format('%.0f', now + arg.keep)
call('ZREMRANGEBYSCORE', key, '-inf', stamp)
for _, mail in ipairs(arg.mails) do call('ZADD', key, last, mail) end
if call('PTTL', key) < arg.keep then call('PEXPIRE', key, string.format('%.0f', arg.keep)) end
return 1

-- Notes that every mail which reached a mailbox before a time has been read, and makes due the jobs that waited
-- for that. The mark never moves back. arg: mailbox, up_to (milliseconds, as text). Returns how many became due.
if tonumber(arg.up_to) > tonumber(call('HGET', ns .. 'read', arg.mailbox) or 0) then
  call('HSET', ns .. 'read', arg.mailbox, arg.up_to)
end
local unread = ns .. 'unread:' .. arg.mailbox
local ids = call('ZRANGEBYSCORE', unread, '-inf', arg.up_to)
for _, id in ipairs(ids) do
  make_due(id)
  call('ZREM', unread, id)
end
return #ids

-- Tells the admins of refused mail that nobody was told of, and takes it off the count.
-- arg: once (which makes a second call do nothing), count, notices. Returns 1 if it acted.
if seen(arg.once) then return 0 end
remember(arg.once)
post(arg.notices)
if call('DECRBY', ns .. 'unanswered:count', arg.count) <= 0 then call('DEL', ns .. 'unanswered:count') end
return 1

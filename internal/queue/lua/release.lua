-- Frees the slot of a job that was cancelled while it ran, now that its step has ended. arg: id.
if call('ZREM', ns .. 'stopping', arg.id) == 1 then
  call('HDEL', ns .. 'slots', arg.id)
  wake('work')
end
return 1

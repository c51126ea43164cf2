-- Frees the slot and seat of a job that was cancelled while it ran, now that its step has ended.
-- arg: id, token (empty for anyone's).
local own = arg.token == '' or holds_slot(arg.id, arg.token)
if own and call('ZREM', ns .. 'stopping', arg.id) == 1 then free_slot(arg.id, true) end
return 1

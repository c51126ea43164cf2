-- Cancels some of the remaining rows of a cancelled batch. Returns 1 while there is more to do.
local batch = call('HGETALL', ns .. 'cancelling')
if not batch[1] then return 0 end

local last = each_row(batch[1], batch[2], function(row)
  if ENDED[row.state] or row.state == 'failed' then return end
  if not row.touched then release_key(row) end
  move(row, 'cancelled', nil, 'mailrun', 'cancelled with its batch')
end)
if last == 0 then call('HDEL', ns .. 'cancelling', batch[1]) else call('HSET', ns .. 'cancelling', batch[1], last) end
return 1

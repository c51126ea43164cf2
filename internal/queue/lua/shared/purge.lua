local function erase(id)
  drop_files(id)
  drop_delivered(id)
  call('DEL', ns .. 'job:' .. id, ns .. 'history:' .. id, ns .. 'sent:' .. id, ns .. 'freed:' .. id, ns .. 'unrecorded:' .. id)
  drop_backlogs(id)
end

-- erase_rows deletes some of a batch's rows, with free_keys their keys too, and returns whether any remain.
local function erase_rows(parent, free_keys)
  for _, id in ipairs(call('ZRANGE', ns .. 'rows:' .. parent, 0, 199)) do
    local row = free_keys and load(id)
    if row and not row.touched then release_key(row) end
    if row then note_change(id, parent) end
    erase(id)
    call('ZREM', ns .. 'rows:' .. parent, id)
  end
  return call('EXISTS', ns .. 'rows:' .. parent) == 1
end

-- each_row visits some rows numbered above after. It returns the last one's number, or 0 at the end.
local function each_row(parent, after, visit)
  local ids = call('ZRANGEBYSCORE', ns .. 'rows:' .. parent, '(' .. after, '+inf', 'LIMIT', 0, 100)
  for _, id in ipairs(ids) do
    local row = load(id)
    if row then visit(row) end
  end
  return #ids > 0 and tonumber(string.match(ids[#ids], '%d+$')) or 0
end

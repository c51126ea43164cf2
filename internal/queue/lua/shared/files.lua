-- A file lasts for as long as any job or notice keeps it. The hash `shares` counts its owners beyond the first.

-- missing returns the name of an uploaded file that Redis does not hold in full.
local function missing(files)
  for _, file in ipairs(files or {}) do
    if call('STRLEN', ns .. 'file:' .. file.id) ~= file.size then return file.name end
  end
end

-- keep gives files an owner, which is a job or a notice. An upload expires until it has one.
local function keep(owner, files)
  for _, file in ipairs(files or {}) do
    local had_owner = call('PERSIST', ns .. 'file:' .. file.id) == 0
    if call('SADD', ns .. 'files:' .. owner, file.id) == 1 and had_owner then
      call('HINCRBY', ns .. 'shares', file.id, 1)
    end
  end
end

-- drop_files gives up an owner's files, and deletes those that no other keeps.
local function drop_files(owner)
  for _, id in ipairs(call('SMEMBERS', ns .. 'files:' .. owner)) do
    local others = call('HGET', ns .. 'shares', id)
    if not others then
      call('UNLINK', ns .. 'file:' .. id)
    elseif others == '1' then
      call('HDEL', ns .. 'shares', id)
    else
      call('HINCRBY', ns .. 'shares', id, -1)
    end
  end
  call('DEL', ns .. 'files:' .. owner)
end

-- Turns data of format 1 into format 2, which a release of format 1 refuses. Returns 1 while jobs remain to be
-- rewritten by rewrite.lua: the key `migrating` says so until a call with arg.done, so a crash loses nothing.
if format == '1' then
  local dispatched = call('HGET', ns .. 'stage:dispatch', 'worked_at')
  if dispatched then call('HSET', ns .. 'read', 'main', dispatched) end
  call('SET', ns .. 'migrating', '1')
  call('SET', KEYS[1], '2')
elseif arg.done then
  call('DEL', ns .. 'migrating')
end
return call('EXISTS', ns .. 'migrating')

-- Raises a lasting fault or, with no text, clears it. Its notices are posted only when that changes something.
-- arg: name, text, notices. Returns 1 if it did.
local changed
if arg.text then
  changed = call('HSET', ns .. 'faults', arg.name, arg.text)
else
  changed = call('HDEL', ns .. 'faults', arg.name)
end
if changed == 1 then post(arg.notices) end
return changed

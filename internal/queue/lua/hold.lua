-- Extends a mailer's lease on the notices it took. arg: token, to, lease, ids. Returns 0 if any is no longer its own.
local all = 1
for _, id in ipairs(arg.ids or {}) do
  if call('HGET', ns .. 'notice:' .. id, 'token') == arg.token then
    call('ZADD', ready(arg.to), now + arg.lease, id)
  else
    all = 0
  end
end
return all

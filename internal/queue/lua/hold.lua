-- Extends a mailer's lease on the notices it took. arg: token, lease, ids. Returns 0 if any is no longer its own.
local all = 1
for _, id in ipairs(arg.ids or {}) do
  local n = load_notice(id)
  if n and n.token == arg.token then
    call('ZADD', ready(n), now + arg.lease, id)
  else
    all = 0
  end
end
return all

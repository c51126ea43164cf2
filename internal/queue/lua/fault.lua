-- Raises a lasting fault or, with no text, clears it. Its notices are posted only when that is news.
-- arg: name, text, notices, unless_news (news is only reported). Returns 1 for news.
local is_raised = call('HEXISTS', ns .. 'faults', arg.name) == 1
local is_news = is_raised ~= (arg.text ~= nil)
if is_news and arg.unless_news then return 1 end

if arg.text then
  call('HSET', ns .. 'faults', arg.name, arg.text)
else
  call('HDEL', ns .. 'faults', arg.name)
end
if is_news then post(arg.notices) end
return is_news and 1 or 0

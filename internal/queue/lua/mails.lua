-- Lists what became of mails. arg.mails: {id, fate (JSON), job}. A mail that is listed already is left as it is.
-- Each gets an ordinal: the time in microseconds, made higher than any before it.
local newest = call('ZRANGE', ns .. 'mails', -1, -1, 'WITHSCORES')[2]
local ordinal = math.max(now * 1000, tonumber(newest or 0), tonumber(call('HGET', ns .. 'records', 'mails') or 0))
local listed = {}
for _, mail in ipairs(arg.mails) do
  local fate = mail.fate
  local process = mail.job and call('HGET', ns .. 'job:' .. mail.job, 'process')
  if process then fate = string.sub(fate, 1, -2) .. ',"process":' .. cjson.encode(process) .. '}' end
  if call('HSETNX', ns .. 'mails:fates', mail.id, fate) == 1 then
    ordinal = ordinal + 1
    listed[#listed + 1] = string.format('%.0f', ordinal)
    listed[#listed + 1] = mail.id
  end
end
if #listed > 0 then call('ZADD', ns .. 'mails', unpack(listed)) end
trim_mails()
return 1

-- Takes in a batch of mail: for each, a job with its notice, or an answer alone, or a line on why it was ignored.
-- arg.entries: {once, job, files, notices, taken_notices, twin_notices, ignored, unanswered}; arg.by: who is adding them.
-- Returns one of added, duplicate, refused, capped or "repeats <id>" for each.
-- An entry's `once` makes a second call harmless.
local function ignore(line, unanswered)
  if unanswered then
    call('LPUSH', ns .. 'unanswered', line)
    call('LTRIM', ns .. 'unanswered', 0, 49)
    call('INCR', ns .. 'unanswered:count')
  end
  call('LPUSH', ns .. 'ignored', '{"at":' .. now .. ',' .. string.sub(line, 2))
  call('LTRIM', ns .. 'ignored', 0, 999)
  call('INCR', ns .. 'ignored:count')
end

local function add_answer(e)
  if seen(e.once) then return 'duplicate' end
  remember(e.once)
  local about = e.notices and e.notices[1].job
  if e.notices and post(e.notices, about and place(load(about))) then return 'added' end
  if e.ignored then ignore(e.ignored, e.unanswered) end
  return e.notices and 'capped' or 'added'
end

local function add_job(e)
  local new = e.job
  if seen('twin:' .. new.id) then return 'refused' end
  local old = load(new.id)
  if old or seen('job:' .. new.id) then
    if old and old.state == 'rejected' and old.version == 1 then return 'refused' end
    return 'duplicate'
  end
  if new.twin and call('EXISTS', ns .. 'twin:' .. new.twin) == 1 then
    remember('twin:' .. new.id)
    post(e.twin_notices)
    return 'refused'
  end
  local first = first_equal(new.id, nil, new.repeats)
  if first then return 'repeats ' .. first end
  keep(new.id, e.files)
  if not create(new, arg.by) then
    post(e.taken_notices)
    return 'refused'
  end
  note_recent(new.id, new.repeats)
  if e.unanswered then ignore(e.ignored, true) end
  post(e.notices, place(new))
  return 'added'
end

for _, e in ipairs(arg.entries) do
  local name = e.files and not (e.job and state_of(e.job.id)) and missing(e.files)
  if name then return redis.error_reply('the upload of ' .. name .. ' was lost') end
end

local results = {}
for i, e in ipairs(arg.entries) do
  results[i] = e.job and add_job(e) or add_answer(e)
  local comes_again = string.sub(results[i], 1, 8) == 'repeats '
  for _, file in ipairs(not comes_again and e.files or {}) do
    if call('PTTL', ns .. 'file:' .. file.id) > 0 then call('UNLINK', ns .. 'file:' .. file.id) end
  end
end
return results

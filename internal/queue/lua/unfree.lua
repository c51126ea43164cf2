-- Gives a job back the files that were freed, which have been uploaded again. arg: id, files.
-- If the job does not go on after all, they are freed again in ten minutes.
local job = load(arg.id)
if not job then return 0 end
local lost = missing(arg.files)
if lost then return redis.error_reply('the upload of ' .. lost .. ' was lost') end
keep(job.id, arg.files)
call('DEL', ns .. 'freed:' .. job.id)
if call('EXISTS', ns .. 'records') == 1 then call('ZADD', ns .. 'unfreed', now + 600000, job.parent or job.id) end
return 1

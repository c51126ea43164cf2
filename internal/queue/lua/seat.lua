-- Lets a session keep a job's seat after the job, renews that, or gives it up.
-- arg: session, licence, lease (0 gives the seat up), and to begin with id and token, of the job that has the seat.
-- Returns 0 if the session has no seat, 1 if it has, and 2 if a job also waits for that licence.
if arg.lease == 0 then
  drop_session(arg.session)
  wake('work')
  return 0
end

if arg.id and call('HGET', ns .. 'job:' .. arg.id, 'token') == arg.token then
  local seat = call('HGET', ns .. 'seats', arg.id)
  if seat then call('HSET', ns .. 'seats', arg.session, seat) end
end
if call('HEXISTS', ns .. 'seats', arg.session) == 0 then return 0 end
call('ZADD', ns .. 'sessions', now + arg.lease, arg.session)
return #read_wants(arg.licence) > 0 and 2 or 1

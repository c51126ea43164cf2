-- Equal requests have one fingerprint. The set `twin:<fingerprint>` has those that are failed, and the sorted set
-- `recent:<fingerprint>` those that came within their process's repeats_within.
-- A rule is {fingerprint, of_failed, within, anyway}, or nil for a job that is never a repeat.

-- first_equal returns the job that a job would repeat. The rows of one batch do not repeat each other.
local function first_equal(id, parent, rule)
  if not rule or rule.anyway then return nil end
  local failed = rule.of_failed and call('SRANDMEMBER', ns .. 'twin:' .. rule.fingerprint)
  if failed then return failed end
  if not rule.within then return nil end
  local own_rows = parent and parent .. '-'
  local key = ns .. 'recent:' .. rule.fingerprint
  for _, other in ipairs(call('ZRANGEBYSCORE', key, now - rule.within, '+inf')) do
    local state = state_of(other) -- one that has been purged may have been done
    local is_own = other == id or own_rows and string.sub(other, 1, #own_rows) == own_rows
    if not is_own and state ~= 'rejected' and state ~= 'cancelled' then return other end
  end
end

-- note_recent has later jobs know a job by its fingerprint. The latest few of each are enough.
local function note_recent(id, rule)
  if not rule or not rule.within then return end
  local key = ns .. 'recent:' .. rule.fingerprint
  call('ZADD', key, stamp, id)
  call('ZREMRANGEBYRANK', key, 0, -21)
  call('PEXPIRE', key, rule.within)
end

-- Reads a page of each index, all at one moment. A full Redis would refuse a MULTI.
-- arg: indexes, from and to (scores), count, newest. Returns {id, score, id, score...} for each index.
local pages = {}
for i, index in ipairs(arg.indexes or {}) do
  pages[i] = call(arg.newest and 'ZREVRANGEBYSCORE' or 'ZRANGEBYSCORE', index, arg.from, arg.to, 'WITHSCORES', 'LIMIT', 0, arg.count)
end
return pages

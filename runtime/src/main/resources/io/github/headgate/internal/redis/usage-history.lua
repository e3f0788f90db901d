-- Lists or removes the rows of one shard of usage. usage.lua describes the keys and the rows.
--
-- KEYS   the hash of latest periods, the sorted set of all periods, and to remove, the quota's anonymous keys
-- ARGV   'list', a place, and how many rows to give after it; or 'remove' and the places of rows
-- place  NAME PER END KEY, each followed by a tab

local latestRows, periods = KEYS[1], KEYS[2]

-- Gives the key, its field in the hash, and its row if that is there.
local function latest(place)
  local quota, ends, key = string.match(place, '^([^\t]*\t[^\t]*)\t0*(%d+)\t([^\t]*)\t')
  local field = quota .. '\t' .. key
  return key, field, string.match(redis.call('HGET', latestRows, field) or '', '^' .. ends .. '\t(.*)')
end

if ARGV[1] == 'list' then
  local members = redis.call('ZRANGEBYLEX', periods, '(' .. ARGV[2] .. '~', '+', 'LIMIT', 0, ARGV[3])
  for i, member in ipairs(members) do
    if string.match(member, '^[^\t]*\t[^\t]*\t%d+\t[^\t]*\t$') then
      -- Only an eviction by Redis can have lost the row.
      members[i] = member .. (select(3, latest(member)) or '0\t0\t0\t0\tUTC\t0\t')
    end
  end
  return members
end

for i = 2, #ARGV do
  local key, field, row = latest(ARGV[i])
  if row then
    redis.call('HDEL', latestRows, field)
    redis.call('ZREM', KEYS[3], key)
  end
  redis.call('ZREMRANGEBYLEX', periods, '[' .. ARGV[i], '(' .. ARGV[i] .. '~')
end
return {}

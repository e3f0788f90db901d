-- Keeps the notes that go with a fleet's usage.
--
-- KEYS[1]  a sorted set of KEY TEXT, with a tab between them
-- ARGV     'write', then each key and its text, which is empty to remove the note. It gives how many were there
--          'list', the first key, the key behind the last, and how many to give
--          'time', for the epoch millisecond

if ARGV[1] == 'time' then
  local time = redis.call('TIME')
  return {string.format('%d', time[1] * 1000 + time[2] / 1000)}
elseif ARGV[1] == 'list' then
  return redis.call('ZRANGEBYLEX', KEYS[1], '[' .. ARGV[2], '(' .. ARGV[3], 'LIMIT', 0, ARGV[4])
end

local found = 0
for i = 2, #ARGV, 2 do
  found = found + redis.call('ZREMRANGEBYLEX', KEYS[1], '[' .. ARGV[i] .. '\t', '(' .. ARGV[i] .. '\n')
  if ARGV[i + 1] ~= '' then
    redis.call('ZADD', KEYS[1], 0, ARGV[i] .. '\t' .. ARGV[i + 1])
  end
end
return {tostring(found)}

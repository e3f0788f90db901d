-- Keeps the log through which instances exchange overrides. Each instance works out for itself which entry wins.
--
-- KEYS[1]  a sorted set. At score 0 is the log's id, which changes if Redis loses it. Every other member is
--          'NUMBER ENDS KEPT_UNTIL PAYLOAD', scored by its number, with the two times in milliseconds
-- ARGV     the id that the caller knows, the last number that it has read, an id for a new log, how many entries to give,
--          the numbers to remove, then for each new entry its two times from now and its payload
-- reply    the time, the log's id or nothing, then the entries that the caller has not read

-- A day more than an override can last.
local LIFE = 31 * 86400000

local log, known, read = KEYS[1], ARGV[1], ARGV[2]
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

local function whole(number)
  return string.format('%.0f', number)
end

local first = redis.pcall('ZRANGE', log, 0, 0, 'BYSCORE')
if first.err and not string.find(first.err, 'WRONGTYPE') then
  return first
end
local id = first[1] or ''
if id == known then
  for number in string.gmatch(ARGV[5], '%d+') do
    redis.call('ZREMRANGEBYSCORE', log, number, number)
  end
else
  read = '0'
end

if #ARGV > 5 then
  if id == '' then
    id = ARGV[3]
    redis.call('DEL', log)
    redis.call('ZADD', log, 0, id)
  end
  -- From the clock, so that no number comes twice when the last entry has been removed.
  local number = math.max(time[1] * 1e6 + time[2], tonumber(redis.call('ZRANGE', log, -1, -1, 'WITHSCORES')[2]))
  for i = 6, #ARGV, 3 do
    number = number + 1
    redis.call('ZADD', log, whole(number),
      table.concat({whole(number), whole(now + ARGV[i]), whole(now + ARGV[i + 1]), ARGV[i + 2]}, ' '))
  end
  redis.call('PEXPIREAT', log, whole(now + LIFE))
end

local reply = id == '' and {} or redis.call('ZRANGE', log, '(' .. read, '+inf', 'BYSCORE', 'LIMIT', 0, ARGV[4])
table.insert(reply, 1, id)
table.insert(reply, 1, whole(now))
return reply

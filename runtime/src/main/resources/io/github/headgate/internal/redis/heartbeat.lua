-- Counts the instances of a fleet, and passes notices between them.
--
-- KEYS[1]    the instances, and KEYS[2] the notices: sorted sets, scored by the millisecond at which a member ends
-- ARGV       this instance and how many milliseconds it counts for, then the same pair for each new notice
-- reply      the time, the number of instances, then each notice and its end

-- No member that an instance has written ends further off than this.
local CENTURY = 3.2e12

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

-- Whatever else has been stored under these keys must not stop the fleet.
for _, key in ipairs(KEYS) do
  local size = redis.pcall('ZCARD', key)
  if type(size) == 'table' and string.find(size.err, 'WRONGTYPE') then
    redis.call('DEL', key)
  end
end

for i = 1, #ARGV, 2 do
  redis.call('ZADD', KEYS[i == 1 and 1 or 2], 'GT', now + ARGV[i + 1], ARGV[i])
end
for _, key in ipairs(KEYS) do
  redis.call('ZREMRANGEBYSCORE', key, '-inf', now)
  redis.call('ZREMRANGEBYSCORE', key, now + CENTURY, '+inf')
  local last = redis.call('ZRANGE', key, -1, -1, 'WITHSCORES')
  if last[2] then
    redis.call('PEXPIREAT', key, string.format('%.0f', last[2]))
  end
end

local reply = redis.call('ZRANGE', KEYS[2], 0, 999, 'REV', 'WITHSCORES')
table.insert(reply, 1, tostring(redis.call('ZCARD', KEYS[1])))
table.insert(reply, 1, string.format('%.0f', now))
return reply

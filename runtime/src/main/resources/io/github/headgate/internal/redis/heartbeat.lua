-- Keeps one of a fleet's two sets: its instances, or the notices that pass between them.
--
-- KEYS[1]    a sorted set, scored by the millisecond at which a member ends
-- ARGV       how many members to give, then each new member and how many milliseconds it counts for
-- reply      the time, the number of members, then each member that is given and its end

-- No member that an instance has written ends further off than this.
local CENTURY = 3.2e12

local key = KEYS[1]
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

-- Whatever else has been stored under this key must not stop the fleet.
local size = redis.pcall('ZCARD', key)
if type(size) == 'table' and string.find(size.err, 'WRONGTYPE') then
  redis.call('DEL', key)
end

for i = 2, #ARGV, 2 do
  redis.call('ZADD', key, 'GT', now + ARGV[i + 1], ARGV[i])
end
redis.call('ZREMRANGEBYSCORE', key, '-inf', now)
redis.call('ZREMRANGEBYSCORE', key, now + CENTURY, '+inf')
local last = redis.call('ZRANGE', key, -1, -1, 'WITHSCORES')
if last[2] then
  redis.call('PEXPIREAT', key, string.format('%.0f', last[2]))
end

local reply = redis.call('ZRANGE', key, '+inf', '-inf', 'BYSCORE', 'REV', 'LIMIT', 0, ARGV[1], 'WITHSCORES')
table.insert(reply, 1, tostring(redis.call('ZCARD', key)))
table.insert(reply, 1, string.format('%.0f', now))
return reply

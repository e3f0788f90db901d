-- Passes each instance's figures to the others.
--
-- KEYS[1]  a sorted set of reports, scored by the millisecond at which each expires
-- ARGV     the caller's report, and how many milliseconds it counts for
-- reply    the reports that count, oldest first

local reports = KEYS[1]
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local ends = string.format('%.0f', now + ARGV[2])

if type(redis.pcall('ZCARD', reports)) == 'table' then
  redis.call('DEL', reports)
end
redis.call('ZADD', reports, ends, ARGV[1])
redis.call('ZREMRANGEBYSCORE', reports, '-inf', now)
redis.call('PEXPIREAT', reports, ends)
return redis.call('ZRANGE', reports, -3000, -1)

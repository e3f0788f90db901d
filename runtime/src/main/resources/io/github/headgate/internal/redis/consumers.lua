-- Keeps the directory's last answers, so that its consumers outlast a restart while it is down.
--
-- KEYS[1]  a hash from each id to 'SECOND ANSWER', with the second at which the answer was stored
-- KEYS[2]  a sorted set of the same ids, scored by that second
-- ARGV     'read' or 'write', the seconds for which an answer is kept, those after which an unchanged one is stored
--          again, how many are kept, then the ids to read, or each id to write and its answer. '' is no answer
-- reply    to a read, the answers

-- More than one call can add, and few enough that Redis is never kept for long.
local MOST_REMOVED = 1000

local answers, ages = KEYS[1], KEYS[2]
local life, renewal, most = tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
local now = tonumber(redis.call('TIME')[1])

local function stored(id)
  local second, answer = string.match(redis.call('HGET', answers, id) or '', '^(%d+) (.*)$')
  if second and now - second < life then
    return answer, now - second
  end
  return '', life
end

local function remove(id)
  redis.call('HDEL', answers, id)
  redis.call('ZREM', ages, id)
end

local reply = {}
if ARGV[1] == 'read' then
  for i = 5, #ARGV do
    reply[i - 4] = stored(ARGV[i])
  end
  return reply
end

local changed = false
for i = 5, #ARGV, 2 do
  local id, answer = ARGV[i], ARGV[i + 1]
  local before, age = stored(id)
  if answer == '' then
    remove(id)
  elseif answer ~= before or age >= renewal then
    redis.call('HSET', answers, id, string.format('%.0f ', now) .. answer)
    redis.call('ZADD', ages, now, id)
    changed = true
  end
end

if changed then
  for _, id in ipairs(redis.call('ZRANGE', ages, '-inf', now - life, 'BYSCORE', 'LIMIT', 0, MOST_REMOVED)) do
    remove(id)
  end
  local excess = math.min(redis.call('ZCARD', ages) - most, MOST_REMOVED)
  for _, id in ipairs(excess > 0 and redis.call('ZRANGE', ages, 0, excess - 1) or {}) do
    remove(id)
  end
  local ends = string.format('%.0f', (now + life) * 1000)
  redis.call('PEXPIREAT', answers, ends)
  redis.call('PEXPIREAT', ages, ends)
end
return reply

-- Writes what one instance holds for a key, and grants it more if the fleet has room.
--
-- ARGV   the instance, the milliseconds for which its amount counts, what it holds, what it wants besides, the limit
-- value  'INSTANCE AMOUNT END;' for each instance that holds any. END is in milliseconds, by Redis's clock.
-- reply  what the other instances hold, and what was granted

local instance, life, own, wanted, limit = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4]), tonumber(ARGV[5])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

local stored = redis.pcall('GET', KEYS[1])
if type(stored) == 'table' and not string.find(stored.err, 'WRONGTYPE') then
  error(stored)
end

local kept, others = {}, 0
for entry, holder, amount, ends in string.gmatch(type(stored) == 'string' and stored or '', '(([^ ;]+) (%d+) (%d+);)') do
  -- After a failover the clock may be behind, and an entry from its future would outlive a dead instance.
  if holder ~= instance and tonumber(ends) > now and tonumber(ends) <= now + 2 * life then
    kept[#kept + 1], others = entry, math.min(9e15, others + amount)
  end
end

local granted = math.max(0, math.min(wanted, limit - others - own))
if own + granted > 0 then
  kept[#kept + 1] = string.format('%s %.0f %.0f;', instance, own + granted, now + life)
end
if kept[1] then
  redis.call('SET', KEYS[1], table.concat(kept), 'PX', life)
elseif stored then
  redis.call('DEL', KEYS[1])
end
return {string.format('%.0f', others), string.format('%.0f', granted)}

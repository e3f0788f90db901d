-- The part of exchange.lua for what the instances hold for a key: places in flight, or reservations.
--
-- terms   RELEASED LEAST MOST ROOM AMOUNT, as in Operation.OnHold.Terms
-- value   'INSTANCE AMOUNT END;' for each instance that holds any. END is in milliseconds, by Redis's clock.
-- answer  what the fleet held before, and what was taken

local MOST = 9e15

local instance, life = ARGV[1], ARGV[2]
local now = math.floor(micros / 1000)
local entryEnd = format(' %d;', now + life)
-- After a failover the clock may be behind, and an entry from its future would outlive a dead instance.
local latestEnd = now + 2 * life

local function test(terms, value)
  local own, others, kept = 0, 0, ''
  if value then
    for holder, amount, ends in gmatch(value, '([^ ;]+) (%d+) (%d+);') do
      local endsAt = tonumber(ends)
      if endsAt > now and endsAt <= latestEnd then
        if holder == instance then
          own = tonumber(amount)
        else
          kept, others = kept .. holder .. ' ' .. amount .. ' ' .. ends .. ';', others + amount
        end
      end
    end
  end
  own = max(terms.least, min(terms.most, own - terms.released))
  local held = min(MOST, others + own)
  return {passes = held <= terms.room, own = own, held = held, kept = value and kept}
end

-- Whatever the outcome, it renews what this instance holds.
local function conclude(terms, claim, takes)
  local taken = takes and terms.amount or 0
  local answer = pack('<Bdd', claim.passes and 1 or 0, claim.held, taken)
  local value = claim.kept
  if claim.own + taken > 0 then
    value = (value or '') .. instance .. format(' %d', claim.own + taken) .. entryEnd
  end
  return answer, value ~= '' and value, life
end

return function(text)
  local released, least, most, room, amount = match(text, '^(%S+)\t(%S+)\t(%S+)\t(%S+)\t(%S+)')
  return {test = test, conclude = conclude, released = tonumber(released), least = tonumber(least), most = tonumber(most),
    room = tonumber(room), amount = tonumber(amount)}
end

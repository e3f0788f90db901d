-- Lists, adjusts or removes the rows of one shard of usage. usage.lua describes the keys and the rows.
--
-- KEYS   the hash of latest periods, the sorted set of all periods, and but to list, the quota's anonymous keys and the
--        adjustments: a sorted set of NAME PER KEY ID END NOTE
-- ARGV   'list', a place, and how many rows to give from there. Each is PLACE ROW CREDITED USED_AT_CREDIT
--        'adjust', then for each adjustment a place, ROW, CREDITED USED_AT_CREDIT, its id and its note. Each gives 1 or 0
--        'credits' and a place. It gives ID END NOTE for each
--        'remove' and the places of rows
-- place  NAME PER END KEY, each followed by a tab

local MOST, MAX_LIMIT = 9e15, 1e15
local latestRows, periods, anonymousKeys, adjustments = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local call, match, format, max, min = redis.call, string.match, string.format, math.max, math.min

-- Gives the key, its field in the hash, and the period's end.
local function parse(place)
  local quota, ends, key = match(place, '^([^\t]*\t[^\t]*)\t0*(%d+)\t([^\t]*)\t')
  return key, quota .. '\t' .. key, ends
end

-- Gives the end and the row of the key's latest period.
local function latest(field)
  return match(call('HGET', latestRows, field) or '', '^(%d+)\t(.*)')
end

local function creditAt(field, ends)
  return call('HGET', latestRows, field .. '\t' .. ends) or '0\t0'
end

local function startingWith(key, prefix)
  return call('ZRANGEBYLEX', key, '[' .. prefix, '(' .. prefix .. '\255')
end

local function list()
  local members = call('ZRANGEBYLEX', periods, '[' .. ARGV[2], '+', 'LIMIT', 0, ARGV[3])
  for i, member in ipairs(members) do
    local _, field, ends = parse(member)
    if match(member, '^[^\t]*\t[^\t]*\t%d+\t[^\t]*\t$') then
      local latestEnd, row = latest(field)
      -- Only an eviction by Redis can have lost the row.
      member = member .. (latestEnd == ends and row or '0\t0\t0\t0\tUTC\t0\t')
    end
    members[i] = member .. '\t' .. creditAt(field, ends)
  end
  return members
end

local ROW = '^(%d+)\t(%-?%d+)\t(%d+)\t(%d+)\t(.*)'

-- As Adjustment.applyTo has it.
local function merge(stored, storedCredit, given, givenCredit, isIncrement)
  local _, amount, _, givenNotified = match(given, ROW)
  local starts, used, limit, notified, rest = match(stored or given, ROW)
  used = stored and tonumber(used) or 0
  used = min(MOST, isIncrement and max(0, used + amount) or max(used, tonumber(amount)))
  local credited, more, credit = tonumber(match(storedCredit, '^%S+')), tonumber(match(givenCredit, '^%S+')), storedCredit
  if more ~= 0 and isIncrement then
    credit = format('%d\t%d', max(-MAX_LIMIT, min(MOST - MAX_LIMIT, credited + more)), used)
  elseif more ~= 0 and (credited == 0 or more > credited) then
    credit = givenCredit
  end
  return format('%s\t%d\t%s\t%d\t', starts, used, limit, max(notified, givenNotified)) .. rest, credit
end

local function adjust(place, given, givenCredit, id, note)
  local key, field, ends = parse(place)
  local adjustment = field .. '\t' .. id .. '\t'
  if id ~= '' and startingWith(adjustments, adjustment)[1] then
    return '0'
  end
  local latestEnd, latestRow = latest(field)
  local member = latestEnd ~= ends and startingWith(periods, place)[1]
  local stored = latestEnd == ends and latestRow or member and string.sub(member, #place + 1)
  stored = stored and match(stored, ROW) and stored or nil
  local storedCredit = creditAt(field, ends)
  local row, credit = merge(stored, storedCredit, given, givenCredit, id ~= '')
  if id ~= '' then
    call('ZADD', adjustments, 0, adjustment .. ends .. '\t' .. note)
  elseif row == stored and credit == storedCredit then
    return '0'
  end
  if credit ~= storedCredit then
    call('HSET', latestRows, field .. '\t' .. ends, credit)
  end
  if member then
    call('ZREM', periods, member)
  end
  if latestEnd and tonumber(latestEnd) > tonumber(ends) then
    call('ZADD', periods, 0, place .. row)
    return '1'
  elseif latestEnd and latestEnd ~= ends then
    local earlier = match(place, '^[^\t]*\t[^\t]*\t') .. format('%012d\t', latestEnd) .. key .. '\t'
    call('ZADD', periods, 0, earlier .. latestRow)
    call('ZREM', periods, earlier)
  end
  call('HSET', latestRows, field, ends .. '\t' .. row)
  call('ZADD', periods, 0, place)
  if match(row, '\t1\t[^\t]*$') then
    call('ZADD', anonymousKeys, ends .. '.9', key)
  end
  return '1'
end

-- Gives each adjustment of a row: as it is stored, and without its key.
local function adjustmentsOf(field, ends, visit)
  for _, member in ipairs(startingWith(adjustments, field .. '\t')) do
    local rest = string.sub(member, #field + 2)
    if match(rest, '^[^\t]*\t(%d+)') == ends then
      visit(member, rest)
    end
  end
end

local function remove(place)
  local key, field, ends = parse(place)
  if latest(field) == ends then
    call('HDEL', latestRows, field)
    call('ZREM', anonymousKeys, key)
  end
  call('HDEL', latestRows, field .. '\t' .. ends)
  call('ZREMRANGEBYLEX', periods, '[' .. place, '(' .. place .. '~')
  adjustmentsOf(field, ends, function(member)
    call('ZREM', adjustments, member)
  end)
end

local reply = {}
if ARGV[1] == 'list' then
  return list()
elseif ARGV[1] == 'adjust' then
  for i = 2, #ARGV, 5 do
    reply[#reply + 1] = adjust(unpack(ARGV, i, i + 4))
  end
elseif ARGV[1] == 'credits' then
  local _, field, ends = parse(ARGV[2])
  adjustmentsOf(field, ends, function(_, rest)
    reply[#reply + 1] = match(rest, '.*[^\t]$')
  end)
else
  for i = 2, #ARGV do
    remove(ARGV[i])
  end
end
return reply

-- The part of exchange.lua for the counts of quotas. Fields are separated by tabs, and each shard has these keys:
--
-- latest     hash, the latest period of each key:  NAME PER KEY -> END ROW
--            and any credit of a period:           NAME PER KEY END -> CREDITED USED_AT_CREDIT
-- periods    sorted set, every period in order:    NAME PER END KEY ROW, where ROW is empty while it is in the hash
-- anonymous  a sorted set for each quota, of its anonymous keys, scored by END plus the share that is used
-- ROW        START USED LIMIT NOTIFIED ZONE ANONYMOUS LABEL
--
-- terms      MODE NAME PER ZONE TIME START END NEXT LIMIT CEILING NEED AMOUNT MOST PERCENTS
--            MODE is as in Operation.OnUsage. NEXT is the end of the period after that from START to END. MOST is how
--            many anonymous keys the quota may have in a shard.
-- then       one more argument, LATEST ANONYMOUS KEY LABEL. The first two are indexes into KEYS, where `periods` follows
--            `latest`. ANONYMOUS is 0 for a key that is not.
-- answer     START END USED TAKEN FROM TO CREDITED USED_AT_CREDIT ZONE. USED is the count before, and the
--            thresholds above FROM and up to TO are newly passed.
--            ZONE is empty if it is the caller's. The byte before them is NO_ROOM for a new
--            anonymous key that the shard cannot hold. It passes and takes nothing, and the caller decides.

local MOST, NO_ROOM = 9e15, 3

local function parseRow(text)
  local ends, starts, used, limit, notified, zone, anonymous, label =
    match(text, '^(%d+)\t(%d+)\t(%d+)\t(%d+)\t(%d+)\t([^\t]+)\t([01])\t(.*)')
  return ends and {ends = tonumber(ends), starts = tonumber(starts), used = tonumber(used), limit = tonumber(limit),
    notified = tonumber(notified), zone = zone, anonymous = anonymous, label = label}
end

local function textOf(row)
  return format('%d\t%d\t%d\t%d\t', row.starts, row.used, row.limit, row.notified)
    .. row.zone .. '\t' .. row.anonymous .. '\t' .. row.label
end

local function creditOf(hash, field, ends)
  local credited, usedAtCredit = match(call('HGET', hash, field .. format('\t%d', ends)) or '', '^(%-?%d+)\t(%d+)')
  return tonumber(credited or 0), tonumber(usedAtCredit or 0)
end

local function placeOf(terms, key, ends)
  return terms.quota .. format('%012d\t', ends) .. key .. '\t'
end

local function closed(terms, claim, ends)
  local place = placeOf(terms, claim.key, ends)
  local member = call('ZRANGEBYLEX', claim.periods, '(' .. place, '(' .. place .. '~', 'LIMIT', '0', '1')[1]
  local row = member and parseRow(format('%d\t', ends) .. string.sub(member, #place + 1))
  if row then
    row.closed, row.member = true, member
  end
  return row
end

local function close(terms, claim, key, row)
  local place = placeOf(terms, key, row.ends)
  call('ZADD', claim.periods, '0', place .. textOf(row))
  call('ZREM', claim.periods, place)
end

-- Gives an error unless the key is a sorted set, or absent.
local function misfit(key)
  local size = key and try('ZCARD', key)
  return type(size) == 'table' and size.err .. ': ' .. key or nil
end

-- Chooses the period as QuotaCalendar.following does. An addition names its own, which may be over by now.
-- Gives the row, or nothing and an error. A row that cannot be read counts as none.
local function find(terms, claim)
  local text = try('HGET', claim.latest, claim.field)
  if type(text) == 'table' then
    return nil, text.err .. ': ' .. claim.latest
  end
  local last, starts, ends = text and parseRow(text), terms.starts, terms.ends
  local late = terms.mode == 'ADD' and last and last.starts >= ends
  if last and not late and last.ends > (terms.mode == 'ADD' and starts or terms.time) then
    return last
  elseif last and not late and last.ends > starts then
    starts, ends = last.ends, terms.following
  end
  local failure = misfit(claim.periods) or misfit(claim.anonymous)
  if failure then
    return nil, failure
  end
  return (late or claim.anonymous) and closed(terms, claim, ends) or {starts = starts, ends = ends, used = 0, notified = 0,
    zone = terms.zone, anonymous = claim.anonymous and '1' or '0', new = true, closed = late, last = last}
end

-- Only a count that is over or zero is dropped to make room.
local function makeRoom(terms, claim)
  if call('ZCARD', claim.anonymous) < terms.mostAnonymous then
    return true
  end
  local key = call('ZRANGE', claim.anonymous, '0', '0')[1]
  local row = parseRow(call('HGET', claim.latest, terms.quota .. key) or '')
  if row and row.ends <= terms.time then
    close(terms, claim, key, row)
  elseif row and (row.used > 0 or creditOf(claim.latest, terms.quota .. key, row.ends) ~= 0) then
    return false
  elseif row then
    call('ZREM', claim.periods, placeOf(terms, key, row.ends))
  end
  call('HDEL', claim.latest, terms.quota .. key)
  call('ZREM', claim.anonymous, key)
  return true
end

local function save(terms, claim, row)
  if row.closed then
    if row.member then
      call('ZREM', claim.periods, row.member)
    end
    close(terms, claim, claim.key, row)
    return
  end
  call('HSET', claim.latest, claim.field, format('%d\t', row.ends) .. textOf(row))
  if row.last then
    close(terms, claim, claim.key, row.last)
  end
  if row.new then
    call('ZADD', claim.periods, '0', placeOf(terms, claim.key, row.ends))
  end
  if claim.anonymous then
    -- A count that runs does not depend on the order of eviction, so it need not have that key's type checked.
    try('ZADD', claim.anonymous, format('%.5f', row.ends + 0.9 * min(1, row.used / max(1, row.limit))), claim.key)
  end
end

local denied

local function test(terms)
  lastArgument = lastArgument + 1
  local latest, anonymous, key, label = match(ARGV[lastArgument], '^(%d+)\t(%d+)\t([^\t]*)\t(.*)')
  latest, anonymous = tonumber(latest), tonumber(anonymous)
  lastKey = max(lastKey, latest + 1, anonymous)
  local claim = {latest = KEYS[latest], periods = KEYS[latest + 1], anonymous = KEYS[anonymous], key = key, label = label,
    field = terms.quota .. key, row = false, passes = false}
  if denied == nil then
    local hash, set = claim.latest, claim.periods
    denied = denial('HGET', hash, '') or denial('HSET', hash, '', '') or denial('HDEL', hash, '')
      or denial('ZADD', set, '0', '') or denial('ZREM', set, '') or denial('ZCARD', set)
      or denial('ZRANGE', set, '0', '0') or denial('ZRANGEBYLEX', set, '+', '+') or false
  end
  if denied then
    return {failure = denied}
  end
  local row, failure = find(terms, claim)
  if failure then
    return {failure = failure}
  end
  row.credited, row.usedAtCredit = creditOf(claim.latest, claim.field, row.ends)
  claim.row, claim.passes = row, terms.mode == 'ADD' or row.used - row.credited <= terms.room
  -- An addition had room when its request was tested, and is counted even if others have filled the shard since.
  claim.noRoom = claim.passes and terms.mode ~= 'ADD' and claim.anonymous and row.new and not row.last
    and not makeRoom(terms, claim)
  return claim
end

local function share(total, percent)
  return math.floor(total / 100) * percent + math.ceil(total % 100 * percent / 100)
end

-- As Credit.countAt has them.
local function highestThreshold(terms, row, reached, highest)
  local total = max(0, terms.limit + row.credited)
  for i = 1, #terms do
    local count = share(total, terms[i])
    if count <= row.usedAtCredit then
      count = row.usedAtCredit + share(max(0, total - row.usedAtCredit), terms[i])
    end
    highest = count <= reached and max(highest, count) or highest
  end
  return highest
end

local function conclude(terms, claim, takes)
  local row = claim.row
  local before, from = row.used, row.notified
  if terms.mode ~= 'READ' and not claim.noRoom and (takes or not (claim.passes or row.new)) then
    row.used = max(0, min(MOST, before + (takes and terms.amount or 0)))
    -- A request that does not fit has reached the limit, even if a little of it is left.
    row.notified = highestThreshold(terms, row, claim.passes and row.used or max(row.used, terms.limit + row.credited), from)
    row.limit, row.label = terms.limit, claim.label
  end
  if row.used ~= before or row.notified ~= from then
    save(terms, claim, row)
  end
  return pack('<Bdddddddds', claim.noRoom and NO_ROOM or claim.passes and 1 or 0, row.starts, row.ends, before,
    row.used - before, from, row.notified, row.credited, row.usedAtCredit, row.zone == terms.zone and '' or row.zone)
end

local TERMS = '^(%u+)\t([^\t]*\t[^\t]*\t)' .. string.rep('(%S+)\t', 10) .. '(.*)'

return function(text)
  local mode, quota, zone, at, starts, ends, following, limit, ceiling, need, amount, most, percents = match(text, TERMS)
  local terms = {test = test, conclude = conclude, mode = mode, quota = quota, zone = zone, time = tonumber(at),
    starts = tonumber(starts), ends = tonumber(ends), following = tonumber(following), limit = tonumber(limit),
    room = ceiling - need, amount = tonumber(amount), mostAnonymous = tonumber(most)}
  for percent in gmatch(percents, '%d+') do
    terms[#terms + 1] = tonumber(percent)
  end
  return terms
end

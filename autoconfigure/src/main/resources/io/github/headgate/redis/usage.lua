-- Tests and changes the counts of quotas in one shard, for one or more requests in turn. Fields are separated by tabs.
--
-- KEYS[1]  hash, the latest period of each key:  NAME PER KEY -> END ROW
-- KEYS[2]  sorted set, every period in order:    NAME PER END KEY ROW, where ROW is empty while it is in the hash
-- KEYS[3]  the caller's journal: the number of its last call, and then the lines of that call's reply
-- KEYS[4+] sorted sets, for each quota its anonymous keys, scored by END plus the share that is used
-- ROW      START USED LIMIT NOTIFIED ZONE ANONYMOUS LABEL
--
-- ARGV     the call's number, the journal's lifetime in seconds, the most anonymous keys, and then the entries
-- entry    MODE JOINED NAME PER KEY ANONYMOUS LABEL ZONE TIME START END NEXT LIMIT CEILING NEED AMOUNT THRESHOLDS
--          MODE is 'spend', 'read', 'reset' or 'add', which does not test. JOINED is 1 if the next entry is of the same
--          request. ANONYMOUS is an index into KEYS, or 0. NEXT is the end of the period after that from START to END.
-- reply    for each entry: FITS START END ZONE USED TAKEN FROM TO. USED is the count before, and the thresholds above
--          FROM and up to TO are newly passed.
--
-- A call whose number has been seen changes nothing, and gets the same reply. So a caller that lost a reply sends the
-- number again with no entries. It learns what was done, and if nothing was, the first call can no longer take effect.

local MOST = 9e15
local latestRows, periods, journal = KEYS[1], KEYS[2], KEYS[3]
local mostAnonymous = tonumber(ARGV[3])

local function split(text, separator)
  local parts = {}
  for part in string.gmatch(text .. separator, '([^' .. separator .. ']*)' .. separator) do
    parts[#parts + 1] = part
  end
  return parts
end

local function whole(number)
  return string.format('%.0f', number)
end

local function parseEntry(text)
  local f = split(text, '\t')
  return {mode = f[1], joined = f[2] == '1', quota = f[3] .. '\t' .. f[4], key = f[5], anonymous = KEYS[tonumber(f[6])],
    label = f[7], zone = f[8], time = tonumber(f[9]), starts = tonumber(f[10]), ends = tonumber(f[11]),
    following = tonumber(f[12]), limit = tonumber(f[13]), ceiling = tonumber(f[14]), need = tonumber(f[15]),
    amount = tonumber(f[16]), thresholds = f[17]}
end

local function parseRow(text)
  local f = split(text, '\t')
  return {ends = tonumber(f[1]), starts = tonumber(f[2]), used = tonumber(f[3]), limit = tonumber(f[4]),
    notified = tonumber(f[5]), zone = f[6], anonymous = f[7], label = f[8]}
end

local function textOf(row)
  return table.concat(
    {whole(row.starts), whole(row.used), whole(row.limit), whole(row.notified), row.zone, row.anonymous, row.label}, '\t')
end

local function placeOf(quota, key, ends)
  return quota .. string.format('\t%012.0f\t', ends) .. key .. '\t'
end

local function latest(quota, key)
  local text = redis.call('HGET', latestRows, quota .. '\t' .. key)
  return text and parseRow(text)
end

local function closed(entry, ends)
  local place = placeOf(entry.quota, entry.key, ends)
  local member = redis.call('ZRANGEBYLEX', periods, '(' .. place, '(' .. place .. '~', 'LIMIT', 0, 1)[1]
  local row = member and parseRow(whole(ends) .. '\t' .. string.sub(member, #place + 1))
  if row then
    row.closed, row.member = true, member
  end
  return row
end

local function close(quota, key, row)
  local place = placeOf(quota, key, row.ends)
  redis.call('ZADD', periods, 0, place .. textOf(row))
  redis.call('ZREM', periods, place)
end

-- Chooses the period as QuotaCalendar.following does. An addition names its own, which may be over by now.
local function find(entry)
  local last, starts, ends = latest(entry.quota, entry.key), entry.starts, entry.ends
  local late = entry.mode == 'add' and last and last.starts >= ends
  if last and not late and last.ends > (entry.mode == 'add' and starts or entry.time) then
    return last
  elseif last and not late and last.ends > starts then
    starts, ends = last.ends, entry.following
  end
  return (late or entry.anonymous) and closed(entry, ends) or {starts = starts, ends = ends, used = 0, notified = 0,
    zone = entry.zone, anonymous = entry.anonymous and '1' or '0', new = true, closed = late, last = last}
end

-- Evicts a key whose period is over, or else the lightest if it is at most half spent.
local function makeRoom(entry)
  if redis.call('ZCARD', entry.anonymous) < mostAnonymous then
    return true
  end
  local key = redis.call('ZRANGE', entry.anonymous, 0, 0)[1]
  local row = latest(entry.quota, key)
  if row and row.ends <= entry.time then
    close(entry.quota, key, row)
  elseif row and row.used > row.limit / 2 then
    return false
  elseif row then
    redis.call('ZREM', periods, placeOf(entry.quota, key, row.ends))
  end
  redis.call('HDEL', latestRows, entry.quota .. '\t' .. key)
  redis.call('ZREM', entry.anonymous, key)
  return true
end

local function save(entry, row)
  if row.closed then
    if row.member then
      redis.call('ZREM', periods, row.member)
    end
    close(entry.quota, entry.key, row)
    return true
  elseif row.new and entry.anonymous and not row.last and not makeRoom(entry) then
    return false
  end
  redis.call('HSET', latestRows, entry.quota .. '\t' .. entry.key, whole(row.ends) .. '\t' .. textOf(row))
  if row.last then
    close(entry.quota, entry.key, row.last)
  end
  if row.new then
    redis.call('ZADD', periods, 0, placeOf(entry.quota, entry.key, row.ends))
  end
  if entry.anonymous then
    local share = math.min(1, row.used / math.max(1, row.limit))
    redis.call('ZADD', entry.anonymous, string.format('%.5f', row.ends + 0.9 * share), entry.key)
  end
  return true
end

local function highestThreshold(entry, reached, highest)
  for count in string.gmatch(entry.thresholds, '%d+') do
    highest = tonumber(count) <= reached and math.max(highest, tonumber(count)) or highest
  end
  return highest
end

local function apply(entry, row, admitted)
  local before, from = row.used, row.notified
  if entry.mode == 'reset' then
    row.used, row.notified = 0, 0
  elseif entry.mode ~= 'read' and (admitted or not (entry.fits or row.new)) then
    row.used = math.max(0, math.min(MOST, before + (admitted and entry.amount or 0)))
    -- A request that does not fit has reached the limit, even if a little of it is left.
    row.notified = highestThreshold(entry, entry.fits and row.used or math.max(row.used, entry.limit), from)
    row.limit, row.label = entry.limit, entry.label
  end
  if (row.used ~= before or row.notified ~= from) and not save(entry, row) then
    row.used, row.notified = before, from
  end
  return table.concat({entry.fits and '1' or '0', whole(row.starts), whole(row.ends), row.zone, whole(before),
    whole(row.used - before), whole(from), whole(row.notified)}, '\t')
end

local previous = split(redis.call('GET', journal) or '0', '\n')
local previousNumber = tonumber(table.remove(previous, 1))
if previousNumber >= tonumber(ARGV[1]) then
  return previousNumber == tonumber(ARGV[1]) and previous or {}
end

-- A script is not rolled back, so whatever Redis would refuse halfway is tried first, with no effect.
redis.call('SET', journal, ARGV[1], 'EX', ARGV[2])
redis.call('HDEL', latestRows, '')
redis.call('ZADD', periods, 'XX', 0, '')
redis.call('ZREM', periods, '')
redis.call('ZRANGEBYLEX', periods, '+', '+')
for i = 4, #KEYS do
  redis.call('ZCARD', KEYS[i])
  redis.call('ZRANGE', KEYS[i], 1, 0)
end

local reply, request, admitted = {}, {}, true
for i = 4, #ARGV do
  local entry = parseEntry(ARGV[i])
  entry.row = find(entry)
  entry.fits = entry.mode == 'add' or entry.row.used <= entry.ceiling - entry.need
  request[#request + 1], admitted = entry, admitted and entry.fits
  if not entry.joined then
    for _, each in ipairs(request) do
      reply[#reply + 1] = apply(each, each.row, admitted)
    end
    request, admitted = {}, true
  end
end
if reply[1] then
  redis.call('SET', journal, ARGV[1] .. '\n' .. table.concat(reply, '\n'), 'EX', ARGV[2])
end
return reply

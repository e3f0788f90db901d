-- Decides the operations of one or more requests in turn, atomically and on Redis's clock. All of a request's operations
-- are tested before any takes. Group 0 is live: if one of its operations is refused, the request takes nothing. Any other
-- group refuses only itself.
--
-- ARGV   the instance, the milliseconds for which a hold counts, the call's number or 0, the number of an earlier call
--        or 0, and then the operations
-- terms  an operation's first argument: KIND LAST GROUP and what its kind adds, with a tab after each field. KIND is 'b'
--        (budget.lua), 'h' (holds.lua) or 'u' (usage.lua). LAST is 1 if the operation ends its request.
-- KEYS   in the order in which the operations first need them, then the earlier call's journal if there is one, and
--        last this call's if it has a number
-- reply  one string. Each operation has a byte, 1 if it passes and 0 if not, and then what its kind adds. Numbers are
--        little-endian doubles and texts end with a zero, which is much cheaper than printing. In a request that has
--        failed, and so changed nothing, each operation has only the byte 2 and the error.
--
-- A call with usage has a number, which the journal keeps with the call's reply. A call whose number has been seen changes
-- nothing, and gets that reply. So a caller that lost a reply may send the call again. One that has given up sends the
-- number with no operations, and if the reply is empty, the first call can no longer take effect.
--
-- The earlier call is the last that the instance has had an answer to. If its journal does not have it, Redis has lost
-- data, and the call fails with LOST and the number that the journal does have.
--
-- A script is not rolled back. Redis refuses either a script's first write or none, but for a missing permission or a key
-- of the wrong type, so those two are found before a request writes.

local LIVE, FAILED = 0, 2
-- An instance that cannot reach Redis for longer may add its last calls' amounts twice.
local JOURNAL_SECONDS = '604800'

local KEYS, ARGV, call, try, mayRun = KEYS, ARGV, redis.call, redis.pcall, redis.acl_check_cmd
local max, min, tonumber, type = math.max, math.min, tonumber, type
local format, match, gmatch, pack = string.format, string.match, string.gmatch, struct.pack

-- Gives an error unless the user may run the command, which needs all its arguments for that.
local function denial(command, ...)
  return not mayRun(command, ...) and 'NOPERM this user has no permissions to run ' .. command or nil
end

local denied = denial('GET', KEYS[1]) or denial('SET', KEYS[1], '') or denial('DEL', KEYS[1])
if denied then
  return redis.error_reply(denied)
end

local number = ARGV[3]
local journal = number ~= '0' and KEYS[#KEYS]
if ARGV[4] ~= '0' then
  local earlier = try('GET', KEYS[journal and #KEYS - 1 or #KEYS])
  local seen = not earlier and '0' or type(earlier) == 'string' and match(earlier, '^(%d+)\n')
  if seen and tonumber(seen) < tonumber(ARGV[4]) then
    return redis.error_reply('LOST ' .. seen .. ' Redis has lost counts of quotas, which are being restored')
  end
end
if journal then
  local last = try('GET', journal)
  local seen, answers = match(type(last) == 'string' and last or '', '^(%d+)\n()')
  if seen and tonumber(seen) >= tonumber(number) then
    return seen == number and string.sub(last, answers) or ''
  end
end

local time = call('TIME')
local micros = time[1] * 1e6 + time[2]

-- How much of the call has been read.
local lastKey, lastArgument = 0, 4

-- Each kind gives a function from the rest of an operation's text to its terms. Their `test` gives a claim, which has
-- `passes`, and may have `waits` or `failure`. Their `conclude` gives the answer, and takes the claim if told to.
local kinds = {}

function kinds.b()
  --include budget.lua
end

function kinds.h()
  --include holds.lua
end

function kinds.u()
  --include usage.lua
end

local parsers, parsed = {}, {}
local function parseTerms(text)
  local kind, last, group, rest = match(text, '^(.)\t(.)\t(%d+)\t(.*)')
  parsers[kind] = parsers[kind] or kinds[kind]()
  local terms = parsers[kind](rest)
  terms.last, terms.group, terms.isUsage = last == '1', tonumber(group), kind == 'u'
  parsed[text] = terms
  return terms
end

-- Keys are deleted last. While a slot is being moved, its old node lets no script touch a key that is gone.
local deleted = {}

-- A budget or a hold is one string, which its kind only interprets. A key of another type is as good as garbage.
-- Keys that are not stored all stand alike, so they share one claim and its outcome.
local function testString(terms, key)
  local value = not deleted[key] and try('GET', key)
  lastArgument = lastArgument + (terms.lingers and 1 or 0)
  if value then
    return terms.test(terms, type(value) == 'string' and value or '')
  elseif terms.lingers and ARGV[lastArgument] ~= '' then
    return terms.test(terms, nil, ARGV[lastArgument])
  end
  terms.absent = terms.absent or terms.test(terms)
  return terms.absent
end

-- After the answer, the kind gives a value and its lifetime, false to delete the key, or nothing to leave it alone.
-- A key that lingers (see budget.lua) is emptied instead, and its lifetime only grows.
local function concludeString(terms, claim, takes, key)
  local answer, value, millis
  if claim ~= terms.absent then
    answer, value, millis = terms.conclude(terms, claim, takes)
  else
    terms[takes] = terms[takes] or {terms.conclude(terms, claim, takes)}
    answer, value, millis = terms[takes][1], terms[takes][2], terms[takes][3]
  end
  if claim.lingers and value ~= nil then
    call('SET', key, value or '', 'KEEPTTL')
    call('PEXPIREAT', key, format('%d', micros / 1000 + millis), 'GT')
  elseif value then
    call('SET', key, value, 'PX', millis)
    deleted[key] = nil
  elseif value == false then
    deleted[key] = true
  end
  return answer
end

local reply, answered = {}, 0

-- Of the request under way. A group is refused if it is marked with this request's count.
local request, size, termsOf, claims, keys, refused, waits, failure = 1, 0, {}, {}, {}, {}, false, nil

local function concludeRequest()
  for i = 1, size do
    local terms, answer = termsOf[i], nil
    local takes = refused[LIVE] ~= request and refused[terms.group] ~= request
    if failure then
      answer = pack('Bs', FAILED, failure)
    elseif terms.isUsage then
      answer = terms.conclude(terms, claims[i], takes and not (waits and terms.mode == 'SPEND'))
    else
      answer = concludeString(terms, claims[i], takes, keys[i])
    end
    reply[answered + i] = answer
  end
  request, answered, size, waits, failure = request + 1, answered + size, 0, false, nil
end

local arguments = #ARGV
while lastArgument < arguments do
  lastArgument, size = lastArgument + 1, size + 1
  local terms, claim = parsed[ARGV[lastArgument]] or parseTerms(ARGV[lastArgument]), nil
  if terms.isUsage then
    claim = terms.test(terms)
    failure = failure or claim.failure
  else
    lastKey = lastKey + 1
    keys[size] = KEYS[lastKey]
    claim = testString(terms, keys[size])
    waits = waits or (claim.waits and terms.group == LIVE)
  end
  termsOf[size], claims[size] = terms, claim
  if not claim.passes then
    refused[terms.group] = request
  end
  if terms.last then
    concludeRequest()
  end
end

reply = table.concat(reply)
if journal then
  call('SET', journal, number .. '\n' .. reply, 'EX', JOURNAL_SECONDS)
end
for key in pairs(deleted) do
  call('DEL', key)
end
return reply

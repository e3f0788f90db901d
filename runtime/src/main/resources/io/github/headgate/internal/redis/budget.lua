-- The part of exchange.lua for the budgets of rate limits.
--
-- terms   COST WAIT LEASE AMOUNT REDUCTION BOOST LINGERS, then 'PER REQUESTS BURST' for each window; WAIT and PER are
--         in nanoseconds. A claim passes if each window will have room for COST within WAIT, or if WAIT is negative.
--         AMOUNT may be a list, with one for each window. REDUCTION and BOOST are as in Pricing.
-- then    if LINGERS is 1, one more argument: what the caller knows to be spent, as a value with no stamp, or nothing
-- value   'STAMP' in microseconds, then 'PER REQUESTS BURST SPENT' for each window. After a low factor or a boost
--         comes '~SURCHARGE,BOOST' with ',PLAIN' for each window, as in KeyPrices. After a change of quota comes
--         one word with 'WINDOW:CARRIED:INTERVAL;' for each window that holds spending from under other quotas
-- answer  what was taken, then what each window had spent before
--
-- Numbers are doubles, so a key holds a stamp and amounts, not one far-off instant. The carried part of what is spent
-- drains first, at the interval that it was spent under or the present one, whichever is shorter, as in CellLayout.
--
-- Where Redis may evict, a key lingers: it expires no sooner than any answer about it has implied, whatever is refunded
-- meanwhile, and is empty while nothing is spent. So one that is absent while a caller knows of a debt has been lost.

local LONGEST_DEBT = 1.44e17
local FORGIVEN_AT, BOOST_UNKNOWN = 10, 0
-- A rule's 16 windows and as many removed ones, which take well under this many bytes.
local MOST_WINDOWS, LONGEST_VALUE = 32, 8192
-- In requests. The engine rounds differently, and would ask again for ever after a wait that only this script sees.
local LEAST_WAIT = 1e-6

local stamp = format('%d', micros)

local function within(number, least, most)
  return number and number >= least and number <= most
end

-- Gives the stamp and the buckets, or nothing for a value that this script cannot have written.
local function parse(value)
  local written, rest = match(value, '^(%d+)( .*)')
  if not written or #value > LONGEST_VALUE then
    return
  end
  local buckets = {}
  for quota, per, requests, spent in gmatch(rest, ' ((%d+) (%d+) %d+) (%S+)') do
    local bucket = {quota = quota, per = per, interval = per / requests, own = tonumber(spent), carried = 0}
    if not (within(bucket.interval, 1, LONGEST_DEBT) and within(bucket.own, 0, LONGEST_DEBT)) then
      return
    end
    buckets[#buckets + 1] = bucket
  end
  for window, carried, interval in gmatch(string.sub(rest, -1) == ';' and rest or '', '(%d+):([^:]+):([^;]+);') do
    local bucket = buckets[tonumber(window)]
    carried, interval = tonumber(carried), tonumber(interval)
    if not (bucket and within(carried, 0, bucket.own) and within(interval, 0.5, LONGEST_DEBT)) then
      return
    end
    bucket.own, bucket.carried, bucket.spentUnder = bucket.own - carried, carried, interval
  end
  local surcharge, boost, plains = match(rest, ' ~([^,]+),([^, ]+)(%S*)')
  if surcharge then
    buckets.surcharge, buckets.boost = tonumber(surcharge), tonumber(boost)
    if not (within(buckets.surcharge, 0, math.huge) and within(buckets.boost, 1e-9, 1e9)) then
      return
    end
    local nextPlain = gmatch(plains, '[^,]+')
    for _, bucket in ipairs(buckets) do
      local plain = tonumber(nextPlain() or '')
      bucket.plain = within(plain, 0, LONGEST_DEBT) and plain or nil
    end
  end
  return buckets[1] and tonumber(written), buckets
end

-- Nobody knows when, since the stamp, the quota changed, so the slower of the two counts as the one in force.
local function drain(bucket, elapsed, interval)
  bucket.plain = bucket.plain and max(0, bucket.plain - elapsed / bucket.interval)
  if bucket.carried > 0 then
    local carriedInterval = min(bucket.spentUnder, max(bucket.interval, interval))
    local left = bucket.carried - elapsed / carriedInterval
    bucket.carried, elapsed = max(0, left), max(0, -left * carriedInterval)
  end
  bucket.own = max(0, bucket.own - elapsed / bucket.interval)
end

local function forgiveSurcharge(bucket)
  if bucket.plain then
    bucket.carried = min(bucket.carried, bucket.plain)
    bucket.own, bucket.plain = min(bucket.own, bucket.plain - bucket.carried), nil
  end
end

local function changeQuota(bucket, window)
  forgiveSurcharge(bucket)
  if bucket.interval ~= window.interval and bucket.own > 0 then
    local spent = bucket.carried + bucket.own
    bucket.spentUnder = bucket.carried == 0 and bucket.interval
      or (bucket.carried * bucket.spentUnder + bucket.own * bucket.interval) / spent
    bucket.own, bucket.carried = 0, spent
  end
  bucket.quota, bucket.interval = window.quota, window.interval
end

-- Pairs each window with a stored bucket: by period, then by position.
local function pair(windows, stored)
  local buckets = {}
  for i = 1, #windows do
    for _, old in ipairs(stored) do
      if not buckets[i] and not old.used and old.per == windows[i].per then
        buckets[i], old.used = old, true
      end
    end
  end
  for i = 1, #windows do
    if not buckets[i] and stored[i] and not stored[i].used then
      buckets[i], stored[i].used = stored[i], true
    end
  end
  return buckets
end

local NONE = {}

-- Gives a bucket for each window, then those of windows that the caller lacks, and whether to write them in any case.
local function load(value, windows)
  local written, stored = parse(value or '')
  stored = written and stored or NONE
  local buckets = written and pair(windows, stored) or {}
  -- After a failover the clock may be behind the stamp.
  local stale = value and not (written and written <= micros)
  local elapsed = written and max(0, micros - written) * 1000
  for i = 1, #windows do
    local window, bucket = windows[i], buckets[i]
    if not bucket then
      buckets[i] = {quota = window.quota, interval = window.interval, own = 0, carried = 0}
    else
      drain(bucket, elapsed, window.interval)
      if bucket.quota ~= window.quota then
        changeQuota(bucket, window)
        stale = true
      end
    end
  end
  for i = 1, #stored do
    local old = stored[i]
    if not old.used and #buckets < MOST_WINDOWS then
      drain(old, elapsed, old.interval)
      buckets[#buckets + 1] = old.own + old.carried > 0 and old or nil
    end
  end
  buckets.surcharge, buckets.boost = stored.surcharge or 0, stored.boost or 1
  if windows.boost ~= BOOST_UNKNOWN and windows.boost ~= buckets.boost then
    local share = min(1, buckets.boost / windows.boost)
    for _, bucket in ipairs(buckets) do
      bucket.own, bucket.carried, bucket.plain = bucket.own * share, bucket.carried * share, bucket.plain and bucket.plain * share
    end
    buckets.boost, stale = windows.boost, stale or written
  end
  buckets.forgiven = windows.surcharge * FORGIVEN_AT < buckets.surcharge
  return buckets, stale
end

-- Printing a double is slow, and a new key's amounts are whole.
local function textOf(number)
  return number == 0 and '0' or format(number % 1 == 0 and math.abs(number) < 1e15 and '%d' or '%.17g', number)
end

local function lifetimeOf(debt)
  return format('%d', math.ceil(min(debt, LONGEST_DEBT) / 1e6))
end

-- Gives the value and its lifetime in milliseconds, or false if every bucket is full.
local function encode(windows, buckets, taken)
  local value, carry, debt = stamp, '', 0
  -- A request with no surcharge leaves the others' in place, as they may be for another service, or another instance.
  local surcharged = windows.surcharge > 0 and taken > 0
  local surcharge, plains = surcharged and windows.surcharge or buckets.surcharge, ''
  for i = 1, #buckets do
    local bucket = buckets[i]
    if surcharged and buckets.forgiven then
      forgiveSurcharge(bucket)
    end
    if surcharge > 0 then
      local added = windows[i] and taken * windows.reduction + windows[i].extra or 0
      local plain = min(bucket.plain or math.huge, bucket.own + bucket.carried) + added
      plains = plains .. ',' .. textOf(min(max(0, plain), LONGEST_DEBT / bucket.interval))
    end
    local own = windows[i] and bucket.own + taken + windows[i].extra or bucket.own
    local carried = max(0, bucket.carried + min(0, own))
    own = min(max(0, own), LONGEST_DEBT / bucket.interval)
    value = value .. ' ' .. bucket.quota .. ' ' .. textOf(own + carried)
    if carried > 0 then
      carry = carry .. format('%d:%.17g:%.17g;', i, carried, bucket.spentUnder)
    end
    debt = max(debt, own * bucket.interval + (carried > 0 and carried * bucket.spentUnder or 0))
  end
  if surcharge > 0 or buckets.boost ~= 1 then
    value = value .. ' ~' .. textOf(surcharge) .. ',' .. textOf(buckets.boost) .. plains
  end
  return debt > 0 and (carry == '' and value or value .. ' ' .. carry), lifetimeOf(debt)
end

-- What is spent, as the caller's quota would have to count it to leave as many requests, or as long a wait.
local function equivalent(bucket, room)
  local spent = bucket.own + bucket.carried
  if bucket.carried == 0 or spent <= room or bucket.spentUnder >= bucket.interval then
    return spent
  end
  local slow = max(room, bucket.own)
  return slow + (spent - slow) * bucket.spentUnder / bucket.interval
end

-- Gives a claim with what each window has spent, and the buckets to write back.
local function read(terms, value)
  local buckets, stale = load(value, terms)
  local claim = {buckets = buckets, stale = stale}
  for i = 1, #terms do
    local spent = equivalent(buckets[i], terms[i].burst - terms.cost)
    claim[i] = buckets.forgiven and min(spent, buckets[i].plain or spent) or spent
    claim.stale = claim.stale or terms[i].extra ~= 0
  end
  return claim
end

-- Nearly every key has just the caller's windows at the plain price, and needs no buckets. Gives nothing for any other.
local function readPlain(terms, value)
  local claim, at, elapsed = {0, passes = true, waits = false, lease = 0}, nil, nil
  if value then
    local written
    written, at = match(value, '^(%d+)()')
    elapsed = written and (micros - written) * 1000
    if not written or elapsed < 0 then
      return
    end
  end
  for i = 1, #terms do
    claim[i] = 0
    if value then
      local spent
      spent, at = match(value, terms[i].pattern, at)
      spent = spent and tonumber(spent)
      if not within(spent, 0, LONGEST_DEBT) then
        return
      end
      claim[i] = max(0, spent - elapsed / terms[i].interval)
    end
  end
  return (not value or at > #value) and claim
end

local function encodePlain(terms, claim, taken)
  local value, debt = stamp, 0
  for i = 1, #terms do
    local window = terms[i]
    local spent = min(max(0, claim[i] + taken), LONGEST_DEBT / window.interval)
    value, debt = value .. ' ' .. window.quota .. ' ' .. textOf(spent), max(debt, spent * window.interval)
  end
  return debt > 0 and value, lifetimeOf(debt)
end

local function test(terms, value, known)
  value = known and stamp .. ' ' .. known or value
  local claim = terms.plain and readPlain(terms, value) or read(terms, value)
  if terms.lingers then
    -- A debt from under another quota may seem longer at each answer, and the key must then last longer too.
    claim.stale, claim.lingers = claim.stale or known or (claim.buckets and value), value and not known
  end
  local passes, waits, lease = true, false, terms.lease
  for i = 1, #terms do
    local window, spent = terms[i], claim[i]
    if terms.wait >= 0 then
      -- A nanosecond's refill absorbs the rounding.
      local room = window.burst - terms.cost + 1 / window.interval
      passes = passes and spent <= room + terms.wait / window.interval
      waits = waits or spent > room + LEAST_WAIT
    end
    if spent + terms.amount + lease > window.burst / 2 then
      lease = 0
    end
  end
  claim.passes, claim.waits, claim.lease = passes, waits, lease
  return claim
end

local function conclude(terms, claim, takes)
  local taken = takes and terms.amount + claim.lease or 0
  local answer = pack(terms.answer, claim.passes and 1 or 0, taken, unpack(claim))
  if taken == 0 and not claim.stale then
    return answer
  elseif not claim.buckets then
    return answer, encodePlain(terms, claim, taken)
  end
  local value, millis = encode(terms, claim.buckets, taken)
  for i = 1, terms.lingers and #terms or 0 do
    millis = lifetimeOf(max(millis * 1e6, (claim[i] + taken + terms[i].extra) * terms[i].interval))
  end
  return answer, value, millis
end

return function(text)
  local cost, wait, lease, amount, reduction, boost, lingers, quotas =
    match(text, '^(%S+)\t(%S+)\t(%S+)\t(%S+)\t(%S+)\t(%S+)\t(.)\t(.*)')
  local amounts = not tonumber(amount) and gmatch(amount, '[^,]+')
  reduction, boost = tonumber(reduction), tonumber(boost)
  local terms = {test = test, conclude = conclude, cost = tonumber(cost), wait = tonumber(wait), lease = tonumber(lease),
    amount = tonumber(amount) or 0, reduction = reduction, surcharge = 1 / reduction - 1, boost = boost, answer = '<Bd',
    lingers = lingers == '1', plain = not amounts and reduction == 1 and (boost == 1 or boost == BOOST_UNKNOWN)}
  for quota, per, requests, burst in gmatch(quotas, '((%d+) (%d+) (%d+))') do
    terms[#terms + 1] = {quota = quota, per = per, interval = per / requests, burst = tonumber(burst),
      extra = amounts and tonumber(amounts() or 0) or 0, pattern = '^ ' .. quota .. ' ([^ ]+)()'}
    terms.answer = terms.answer .. 'd'
  end
  return terms
end

-- Decides the claims of one request, atomically and on Redis's clock.
--
-- ARGV[1]    'spend' tests before it spends; 'adjust' does not
-- then, for each key: amount, lease, dry run (0 or 1), cost, and 'PER REQUESTS BURST' for each window in one string
-- value      'STAMP' in microseconds, then 'PER REQUESTS BURST SPENT' for each window; PER is in nanoseconds
-- reply      for each key: 'PASSES TAKEN', then what each window had spent before
--
-- Numbers are doubles, so a key holds a stamp and amounts, not one far-off instant.

local LONGEST_DEBT = 1.44e17

local time = redis.call('TIME')
local now = time[1] * 1e6 + time[2]
local testing = ARGV[1] == 'spend'

-- Pairs each window with a stored one: by period, then by position.
local function match(windows, stored)
  for _, window in ipairs(windows) do
    for _, old in ipairs(stored) do
      if not window.old and not old.used and old.per == window.per then
        window.old, old.used = old, true
      end
    end
  end
  for i, window in ipairs(windows) do
    if not window.old and stored[i] and not stored[i].used then
      window.old = stored[i]
    end
  end
end

-- Fills in what each window has spent, and tells whether the value is out of date.
local function load(key, windows)
  local value = redis.call('GET', key)
  if not value then
    return false
  end
  local stamp, rest = string.match(value, '^(%S+)(.*)')
  local elapsed = (now - stamp) * 1000
  local stored = {}
  for quota, per, spent in string.gmatch(rest, ' ((%S+) %S+ %S+) (%S+)') do
    stored[#stored + 1] = {quota = quota, per = tonumber(per), spent = tonumber(spent)}
  end
  match(windows, stored)
  -- After a failover the clock may be behind the stamp.
  local stale = elapsed < 0
  for _, window in ipairs(windows) do
    local old = window.old
    if old then
      local spent = old.spent
      if old.quota ~= window.quota then
        spent, stale = math.min(spent, window.burst), true
      end
      window.spent = math.max(0, spent - math.max(0, elapsed) * window.requests / window.per)
    end
  end
  return stale
end

local function save(key, windows, taken)
  local value, debt = string.format('%.0f', now), 0
  for _, window in ipairs(windows) do
    local interval = window.per / window.requests
    local spent = math.min(math.max(0, window.spent + taken), LONGEST_DEBT / interval)
    value = value .. string.format(' %s %.17g', window.quota, spent)
    debt = math.max(debt, spent * interval)
  end
  if debt > 0 then
    redis.call('SET', key, value, 'PX', string.format('%.0f', math.ceil(debt / 1e6)))
  else
    redis.call('DEL', key)
  end
end

local claims, admitted = {}, true
for i, key in ipairs(KEYS) do
  local at = i * 5 - 3
  local claim = {amount = tonumber(ARGV[at]), lease = tonumber(ARGV[at + 1]), passes = true, windows = {}}
  local cost = tonumber(ARGV[at + 3])
  for quota, per, requests, burst in string.gmatch(ARGV[at + 4], '((%S+) (%S+) (%S+))') do
    claim.windows[#claim.windows + 1] =
      {quota = quota, per = tonumber(per), requests = tonumber(requests), burst = tonumber(burst), spent = 0}
  end
  claim.stale = load(key, claim.windows)
  for _, window in ipairs(claim.windows) do
    -- A nanosecond's refill absorbs the rounding.
    if testing and window.spent > window.burst - cost + window.requests / window.per then
      claim.passes = false
    end
    if window.spent + claim.amount + claim.lease > window.burst / 2 then
      claim.lease = 0
    end
  end
  admitted = admitted and (claim.passes or ARGV[at + 2] == '1')
  claims[i] = claim
end

local reply = {}
for i, claim in ipairs(claims) do
  local taken = (admitted and claim.passes) and claim.amount + claim.lease or 0
  if taken ~= 0 or claim.stale then
    save(KEYS[i], claim.windows, taken)
  end
  local line = string.format('%d %.17g', claim.passes and 1 or 0, taken)
  for _, window in ipairs(claim.windows) do
    line = line .. string.format(' %.17g', window.spent)
  end
  reply[i] = line
end
return reply

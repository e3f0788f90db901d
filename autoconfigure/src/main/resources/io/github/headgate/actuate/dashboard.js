(() => {
  'use strict';
  // Every value from the gateway is set as textContent, never as markup.
  const base = location.pathname.replace(/\/$/, '');
  const MOST_ROWS = 100;
  const $ = id => document.getElementById(id);
  const colour = name => getComputedStyle(document.documentElement).getPropertyValue('--' + name);
  const compact = new Intl.NumberFormat('en', {notation: 'compact', maximumSignificantDigits: 3});
  const number = value => value == null ? '–' : compact.format(Math.abs(value) < 0.005 ? 0 : value);
  const clock = millis => new Date(millis).toLocaleTimeString('en-GB');
  const duration = millis => millis < 1000 ? `${number(millis)} ms` : `${number(millis / 1000)} s`;
  const adaptive = policy => policy.errorThreshold != null;

  const CHARTS = [
    {title: 'Requests a second', shown: () => true,
      lines: [['allowed', 'green'], ['limited', 'amber'], ['shed', 'red'], ['wouldReject', 'violet', 'would reject']]},
    {title: 'Concurrency', shown: policy => Object.keys(policy.concurrency).length > 0,
      lines: [['limit', 'blue'], ['inFlight', 'green', 'in flight'], ['waiting', 'amber']]},
    {title: 'Factor', shown: policy => adaptive(policy) || policy.pinnedSeconds != null, lines: [['factor', 'blue']]},
    {title: 'Latency, ms', shown: adaptive, lines: [['latencyMs', 'blue', 'latency']], threshold: 'latencyThresholdMs'},
    {title: 'Errors, %', shown: adaptive, lines: [['errorRate', 'blue', 'errors']], threshold: 'errorThreshold', scale: 100},
  ];

  let paused = false;
  let last = null;
  let turn = 0;
  const policyRows = new Map();

  async function read(path) {
    const response = await fetch(base + path, {headers: {Accept: 'application/json'}, signal: AbortSignal.timeout(10000)});
    if (!response.ok) throw new Error('status ' + response.status);
    return response.json();
  }

  function element(tag, text = '', className = '') {
    return Object.assign(document.createElement(tag), {textContent: text, className});
  }

  function row(...cells) {
    const tr = element('tr');
    tr.append(...cells.map(([text, className]) => element('td', text, className)));
    return tr;
  }

  function fill(id, rows, otherwise) {
    const none = row([otherwise, 'muted']);
    none.firstChild.colSpan = 8;
    $(id).replaceChildren(...(rows.length ? rows : [none]));
  }

  function buildChart(chart) {
    const axis = {stroke: () => colour('muted'), grid: {stroke: () => colour('line'), width: 1}, ticks: {show: false}};
    const value = (plot, at, series) => number(at ?? plot.data[series]?.at(-1));
    const series = chart.lines.map(([name, tint, label]) =>
      ({label: label ?? name, stroke: () => colour(tint), width: 2, points: {show: false}, value}));
    if (chart.threshold) {
      series.push({label: 'threshold', stroke: () => colour('red'), dash: [5, 4], points: {show: false}, value});
    }
    chart.box = element('div');
    chart.box.append(element('h3', chart.title));
    $('charts').append(chart.box);
    chart.plot = new uPlot({
      width: 300, height: 160, series: [{}, ...series], cursor: {drag: {x: false}, y: false},
      scales: {
        x: {range: (plot, from, to) => to == null ? [null, null] : [Math.min(from, to - 60), to]},
        y: {range: (plot, from, to) => [0, to > 0 ? to * 1.1 : 1]},
      },
      axes: [{...axis, size: 28, space: 90, values: (plot, ticks) => ticks.map(tick => clock(tick * 1000))},
        {...axis, size: 44, values: (plot, ticks) => ticks.map(number)}],
    }, [[], ...series.map(() => [])], chart.box);
    new ResizeObserver(() => requestAnimationFrame(() =>
      chart.box.clientWidth && chart.plot.setSize({width: chart.box.clientWidth, height: 160}))).observe(chart.box);
  }

  function showCharts(policy, history) {
    for (const chart of CHARTS) {
      const scale = chart.scale ?? 1;
      // A limit of 0 means none, and leaves a gap.
      const data = chart.lines.map(([name]) => history.series[name].map(value => name === 'limit' && !value ? null : value * scale));
      if (chart.threshold) data.push(history.time.map(() => (policy[chart.threshold] ?? 0) * scale));
      chart.box.hidden = !chart.shown(policy);
      chart.plot.setData([history.time, ...data]);
    }
  }

  // Rows are updated in place, so that the keyboard's focus stays where it is.
  function showPolicies() {
    const {overview, history, chosen} = last;
    const matching = Object.keys(overview.policies).filter(name => name.toLowerCase().includes($('filter').value.toLowerCase()));
    const busyFirst = (a, b) => (b in history.rates) - (a in history.rates);
    const names = matching.length > MOST_ROWS ? matching.sort(busyFirst).slice(0, MOST_ROWS) : matching;
    if (names.join() !== [...policyRows.keys()].join()) {
      policyRows.clear();
      names.forEach(name => policyRows.set(name, policyRow(name)));
      $('policies').replaceChildren(...policyRows.values());
    }
    policyRows.forEach((tr, name) => {
      const policy = overview.policies[name];
      const rates = Object.hasOwn(history.rates, name) ? history.rates[name] : {};
      const limiters = Object.values(policy.concurrency);
      const total = field => number(limiters.reduce((sum, limiter) => sum + limiter[field], 0));
      const rate = (outcome, tint) => [number(rates[outcome] ?? 0), rates[outcome] > 0 ? tint : ''];
      [rate('allowed', ''), rate('limited', 'amber'), rate('shed', 'red'), rate('wouldReject', 'violet'),
        [policy.reason ? policy.factor.toFixed(2) : '–', policy.factor < 1 ? 'amber' : ''],
        [limiters.length ? total('inFlight') + (limiters.every(limiter => limiter.limiting) ? ' of ' + total('limit') : '') : '–', ''],
        [limiters.length ? total('waiting') : '–', 'amber'], [number(policy.liveKeys), ''],
      ].forEach(([text, tint], i) => Object.assign(tr.cells[i + 1],
        {textContent: text, className: 'n ' + (text === '0' || text === '–' ? 'idle' : tint)}));
      tr.querySelector('button').setAttribute('aria-current', name === chosen);
      tr.querySelector('span').textContent = policy.dryRun ? ' dry run' : '';
    });
    $('policies-note').textContent = names.length === 0 ? 'No policy to show.'
      : matching.length > names.length ? `Showing ${names.length} of ${matching.length}. Filter to find the others.` : '';
  }

  function policyRow(name) {
    const tr = row(['', 'whole'], ...Array(8).fill(['']));
    const headings = $('policies').closest('table').tHead.rows[0].cells;
    [...tr.cells].slice(1).forEach((td, i) => { td.dataset.label = headings[i + 1].textContent; });
    const button = element('button', name);
    button.onclick = () => { location.hash = name; };
    tr.firstChild.append(button, element('span', '', 'muted'));
    return tr;
  }

  function period(seconds) {
    const [size, unit] = [[86400, 'd'], [3600, 'h'], [60, 'm']].find(([size]) => seconds % size === 0) ?? [1, 's'];
    return seconds / size + unit;
  }

  const rule = key => key.windows.map(window => `${number(window.requests)}/${period(window.perSeconds)}`).join(', ')
    + (key.selectors.length ? ' by ' + key.selectors.join(', ') : ' for all');
  const left = key => key.retryAfterSeconds > 0 ? `wait ${key.retryAfterSeconds} s` : number(key.remaining);

  const share = key => key.limit ? key.used / key.limit : 1;
  const exact = value => value.toLocaleString('en');
  const date = text => new Date(text).toLocaleString('en-GB', {dateStyle: 'medium', timeStyle: 'short'});

  function showPolicy(name, policy) {
    const seen = policy.allowed + policy.wouldReject;
    const limiters = Object.entries(policy.concurrency).sort(([, a], [, b]) => b.limiting - a.limiting);
    $('chosen').textContent = name;
    $('state').textContent = [
      policy.dryRun && `dry run: enforcing would refuse ${number(100 * policy.wouldReject / Math.max(seen, 1))}%`,
      policy.dryRunSeconds && `enforced again in ${policy.dryRunSeconds} s`,
      policy.reason && `factor: ${policy.reason}`,
      policy.pinnedSeconds && `unpinned in ${policy.pinnedSeconds} s`,
      ...limiters.slice(0, 3).map(([service, state]) => `${state.limiting ? 'limit of ' : ''}${service}: ${state.reason}`
        + (state.waiting ? `, ${state.waiting} waiting for up to ${duration(state.maxWaitMs)}` : '')),
    ].filter(Boolean).join(' · ');
    const atFault = limiters.flatMap(([service, state]) => state.atFault.map(group =>
      row([group.name, 'key'], [`${group.kind} of ${service}`, 'muted'], [number(group.inFlight), 'n'], [group.reason])));
    $('at-fault').closest('section').hidden = atFault.length === 0;
    $('at-fault').replaceChildren(...atFault.slice(0, MOST_ROWS));
    const fullest = (policy.quotas ?? []).flatMap(quota => quota.keys).sort((a, b) => share(b) - share(a));
    $('quotas').closest('section').hidden = !policy.quotas;
    fill('quotas', fullest.slice(0, 20).map(key => row([key.key, 'key'], [key.quota, 'muted whole'], [exact(key.used), 'n'],
      [exact(key.limit), 'n'], [Math.floor(100 * share(key)) + '%', key.remaining ? 'n' : 'n amber'],
      [date(key.resetsAt), 'muted whole'])), 'No use since this instance started.');
    fill('keys', policy.keys.slice(0, 20).map(key => row([key.key, 'key'],
      [number(key.refused), key.refused ? 'n amber' : 'n'], [number(key.requests), 'n'], [left(key), 'n'],
      [rule(key), 'muted whole'])), 'No keys in the last 15 minutes.');
  }

  function showGateway({generation, liveKeys, redis, usage, directory, reloadError, errors}, changes) {
    $('summary').textContent = [`generation ${generation}`, `${number(liveKeys)} live keys`,
      redis?.up && `Redis up, ${redis.instances} in the fleet`,
      directory && `${number(directory.consumers)} consumers looked up`, 'updated ' + clock(Date.now())].filter(Boolean).join(' · ');
    warn([redis && !redis.up && 'Redis is unreachable: ' + redis.problem,
      usage && !usage.up && `Usage is not being saved, and ${number(usage.unsaved)} counts are in memory only: ${usage.problem}`,
      directory && !directory.up && 'The consumer directory fails: ' + directory.problem,
      directory?.lookups.malformed > 0 && `${directory.lookups.malformed} answers of the directory were malformed. See the log.`,
      errors > 0 && `${errors} internal errors let requests through. See the log.`,
      reloadError && 'The last reload was refused. ' + reloadError].filter(Boolean).join('\n'));
    fill('changes', changes.slice(0, 50).map(change => {
      const tr = row([clock(change.at), 'muted'], [change.policy, 'whole'], [change.what]);
      tr.lastChild.append(element('div', change.reason, 'muted'));
      return tr;
    }), 'Nothing has changed yet.');
  }

  function warn(text) {
    if ($('alert').textContent !== text) $('alert').textContent = text;
    $('alert').hidden = !text;
  }

  // With no choice made, start on the policy that has refused the most.
  function choose(policies) {
    const refusals = name => policies[name].limited + policies[name].shed;
    return [location.hash.slice(1), last?.chosen].find(name => Object.hasOwn(policies, name))
      ?? Object.keys(policies).sort((a, b) => refusals(b) - refusals(a))[0];
  }

  async function refresh() {
    const mine = ++turn;
    try {
      const overview = await read('');
      const chosen = choose(overview.policies);
      const [history, policy] = await Promise.all([read('/reports/history?policy=' + (chosen ?? '')), chosen && read('/' + chosen)]);
      if (mine !== turn) return;
      last = {overview, history, chosen};
      showGateway(overview, history.changes);
      showPolicies();
      $('chosen').closest('section').hidden = !policy;
      if (policy) {
        showPolicy(chosen, policy);
        showCharts(policy, history);
      }
    } catch (failure) {
      warn(`The gateway is not answering (${failure.message}). These figures are old.`);
    }
  }

  async function poll() {
    if (!paused && !document.hidden) await refresh();
    setTimeout(poll, 1000);
  }

  $('explain').onsubmit = async event => {
    event.preventDefault();
    try {
      const {policies} = await read('/reports/explain?' + new URLSearchParams(new FormData(event.target)));
      fill('explanation', policies.map(found => row([found.policy, 'whole'], [found.level + ' level', 'muted whole'],
        [found.status + (found.dryRun ? ' as a dry run' : ''), found.applies ? '' : 'muted'],
        [found.keys.map(key => `${key.key}: ${left(key)}${key.retryAfterSeconds ? '' : ' left'} (${rule(key)})`)
          .concat(found.quotas.map(key => `${key.key}: ${exact(key.remaining)} of ${exact(key.limit)} ${key.quota} left`)).join('; ')])),
      'No policy is attached.');
    } catch (failure) {
      fill('explanation', [], `No answer (${failure.message}). Check the route's id and the address.`);
    }
  };
  $('pause').onclick = () => {
    paused = !paused;
    $('pause').setAttribute('aria-pressed', paused);
    $('pause').textContent = paused ? 'Resume' : 'Pause';
  };
  $('filter').oninput = () => last && showPolicies();
  addEventListener('hashchange', refresh);
  matchMedia('(prefers-color-scheme: dark)').onchange = () => CHARTS.forEach(chart => chart.plot.redraw());
  CHARTS.forEach(buildChart);
  poll();
})();

package io.github.headgate.internal.usage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.admission.ConditionMatch;
import io.github.headgate.core.internal.admission.EngineState;
import io.github.headgate.core.internal.admission.Placement;
import io.github.headgate.core.internal.admission.RateLimitEngine;
import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.policy.CalendarUnit;
import io.github.headgate.core.internal.policy.Conditions;
import io.github.headgate.core.internal.policy.ConsumerSettings;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.PolicySet;
import io.github.headgate.core.internal.policy.QuotaOptions;
import io.github.headgate.core.internal.policy.ReportBy;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.core.internal.shared.SharedStore;
import io.github.headgate.core.internal.usage.Adjustment;
import io.github.headgate.core.internal.usage.Credit;
import io.github.headgate.core.internal.usage.LastingUsage;
import io.github.headgate.core.internal.usage.Period;
import io.github.headgate.core.internal.usage.QuotaCalendar;
import io.github.headgate.core.internal.usage.QuotaId;
import io.github.headgate.core.internal.usage.QuotaKey;
import io.github.headgate.core.internal.usage.QuotaTerms;
import io.github.headgate.core.internal.usage.UsageHistory;
import io.github.headgate.core.internal.usage.UsageRow;
import io.github.headgate.core.internal.usage.UsageStore;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.spi.QuotaEvent;
import io.github.headgate.testing.ManualClock;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The one table of cases that every store of usage must pass. */
public abstract class UsageStoreContract {

    protected static final QuotaCalendar MONTHS =
            new QuotaCalendar(CalendarUnit.MONTH, ZoneId.of("UTC"), QuotaCalendar.NEW_YEAR);

    protected final ManualClock clock = new ManualClock();
    protected final List<QuotaEvent> events = new CopyOnWriteArrayList<>();
    protected QuotaStores stores;
    protected EngineState state;
    protected UsageStore counts;

    private final List<Throwable> faults = new CopyOnWriteArrayList<>();
    private int maxKeys = PolicySet.DEFAULT_MAX_KEYS;
    private RateLimitEngine engine;

    /** A request whose values are the keys of its claims. A key that a client can make up is its address. */
    private record Request(String address, Map<Selector, String> values, ConsumerSettings consumerSettings)
            implements RequestView {
        @Override
        public String valueOf(Selector selector) {
            return values.get(selector);
        }

        @Override
        public Placement placement() {
            return Placement.UNROUTED;
        }

        @Override
        public ConditionMatch meetsConditionsOf(ActivePolicy policy) {
            return ConditionMatch.EVERY_READING;
        }
    }

    /** The first columns of a report's row. */
    public record Line(String quota, String key, String from, String to, long used, long limit) {
        static Line of(Map<String, Object> row) {
            return new Line(
                    (String) row.get("quota"),
                    (String) row.get("key"),
                    (String) row.get("from"),
                    (String) row.get("to"),
                    (long) row.get("used"),
                    (long) row.get("limit"));
        }
    }

    /** Null if the counts are local. */
    protected abstract SharedStore sharedStore();

    /** Opens the store in these, with whatever an earlier call in the same test left there. */
    protected abstract void open(QuotaStores fresh, EngineState state);

    @BeforeEach
    void begin() {
        clock.set("2027-01-15T12:00:00Z");
        start();
    }

    private void start() {
        stores = new QuotaStores("shop", clock, event -> events.add((QuotaEvent) event), Ticker.system());
        startCounting();
        open(stores, state);
    }

    protected void startCounting() {
        state = new EngineState(Ticker.system(), clock, sharedStore(), stores.thresholds(), faults::add);
        counts = sharedStore() == null ? state.localUsage() : state.sharedUsage();
        engine = null;
    }

    protected void restart() {
        stores.close();
        start();
    }

    @AfterEach
    void end() {
        stores.close();
        assertThat(faults).isEmpty();
    }

    protected QuotaTerms claim(String quota, String key, long limit, long cost, QuotaCalendar calendar) {
        return new QuotaTerms(
                new QuotaId(quota, calendar.unit()),
                new QuotaKey(key, null, key.startsWith("#")),
                calendar,
                limit,
                limit,
                cost,
                cost,
                List.of(80, 100),
                clock.instant().getEpochSecond());
    }

    protected QuotaTerms claim(String key, long limit) {
        return claim("calls", key, limit, 1, MONTHS);
    }

    /** Runs one request through an engine with a quota for each claim, and tells whether it was served. */
    protected CompletableFuture<Boolean> send(QuotaTerms... claims) {
        List<Selector> named = List.of(Selector.CREDENTIAL, Selector.ROUTE, Selector.SERVICE);
        Map<Selector, String> values = new HashMap<>();
        String address = "192.0.2.1";
        List<Policy> policies = new ArrayList<>();
        for (QuotaTerms claim : claims) {
            Selector selector = claim.key().anonymous() ? Selector.IP : named.get(values.size());
            if (claim.key().anonymous()) {
                address = claim.key().id();
            } else {
                values.put(selector, claim.key().id());
            }
            policies.add(policyOf(claim, selector));
        }
        PolicySet set = PolicySet.of(policies.toArray(Policy[]::new)).withMaxKeys(maxKeys);
        if (engine == null || !engine.policySet().equals(set)) {
            engine = RateLimitEngine.compile(set, state, engine);
        }
        ConsumerSettings consumer =
                new ConsumerSettings(List.of(), null, claims[0].calendar().anchor(), Map.of(), 1, null, null);
        Ticket ticket = engine.admit(new Request(address, values, consumer));
        return Objects.requireNonNullElseGet(ticket.pending(), CompletableFuture::allOf)
                .thenApply(decided -> {
                    ticket.onServed();
                    ticket.end();
                    return ticket.isAdmitted();
                });
    }

    private Policy policyOf(QuotaTerms claim, Selector selector) {
        QuotaOptions quota = new QuotaOptions(
                claim.quota().name(),
                List.of(selector),
                claim.limit(),
                claim.quota().per(),
                claim.calendar().zone(),
                List.of(80),
                false,
                claim.amount(),
                null,
                sharedStore() == null ? Store.LOCAL : Store.REDIS,
                ReportBy.NOTHING);
        return new Policy(
                quota.name(),
                false,
                Set.of(),
                false,
                List.of(),
                List.of(quota),
                List.of(),
                null,
                null,
                null,
                Conditions.NONE,
                Conditions.NONE);
    }

    protected long admitted(int requests, QuotaTerms... claims) {
        return IntStream.range(0, requests).filter(i -> send(claims).join()).count();
    }

    protected long used(QuotaTerms claim) {
        return counts.read(claim).join().used();
    }

    protected List<Line> report(String day) {
        await().pollDelay(Duration.ZERO).until(() -> stores.health().unsaved() == 0);
        UsageReport report = stores.report();
        List<Line> rows = new ArrayList<>();
        for (UsageReport.Cursor next = UsageReport.Cursor.first(
                        UsageQuery.of(name -> name.equals("at") ? day : null, List.of(), clock.instant()));
                next != null; ) {
            UsageReport.Page page = report.pageAt(UsageReport.Cursor.parse(next.text()));
            page.usage().stream().map(UsageReport.Row::columns).map(Line::of).forEach(rows::add);
            next = page.next();
        }
        return rows;
    }

    private List<String> eventsSoFar() {
        stores.drainEvents();
        return events.stream()
                .map(event -> event.percent() + "% at " + event.used() + " of " + event.limit())
                .toList();
    }

    @Test
    void tenAMonthAdmitsTenUntilTheMonthEnds() {
        assertThat(admitted(19, claim("acme", 10))).isEqualTo(10);
        assertThat(admitted(3, claim("other", 10))).isEqualTo(3);
        clock.set("2027-01-31T23:59:59Z");
        assertThat(admitted(1, claim("acme", 10))).isZero();
        clock.set("2027-02-01T00:00:00Z");
        assertThat(admitted(19, claim("acme", 10))).isEqualTo(10);
    }

    @Test
    void aChangeOfLimitKeepsWhatWasSpent() {
        admitted(12, claim("acme", 10));

        assertThat(admitted(20, claim("acme", 25))).isEqualTo(15);
        assertThat(admitted(1, claim("acme", 10))).isZero();
        assertThat(admitted(1, claim("nobody", 0))).isZero();
    }

    @Test
    void claimsAreSpentTogetherOrNotAtAll() {
        for (String other : List.of("acme", "b", "c")) {
            QuotaTerms wide = claim("wide-" + other, "acme", 100, 1, MONTHS);

            assertThat(admitted(5, wide, claim("narrow", other, 2, 1, MONTHS))).isEqualTo(2);
            assertThat(used(wide)).isEqualTo(2);
        }
    }

    @Test
    void aCostMustFitWhole() {
        assertThat(admitted(5, claim("calls", "acme", 10, 4, MONTHS))).isEqualTo(2);
        assertThat(eventsSoFar()).containsExactly("80% at 8 of 10", "100% at 8 of 10");
        assertThat(admitted(5, claim("acme", 10))).isEqualTo(2);
    }

    @Test
    void theLargestCountsAreExact() {
        long limit = QuotaOptions.MAX_LIMIT;
        admitted(1, claim("calls", "acme", limit, limit - 3, MONTHS));

        assertThat(admitted(5, claim("acme", limit))).isEqualTo(3);
        assertThat(report(null)).extracting(Line::used).containsExactly(limit);
    }

    @Test
    void aChargeMayOverdrawAndARefundGivesBack() {
        QuotaTerms claim = claim("acme", 10);
        Period period = MONTHS.periodAt(claim.time());
        counts.add(claim, period, 12);
        assertThat(admitted(1, claim)).isZero();

        counts.add(claim, period, -5);
        assertThat(admitted(5, claim)).isEqualTo(3);
    }

    @Test
    void aClockThatStepsBackGivesNoFreePeriod() {
        admitted(10, claim("acme", 10));
        clock.set("2027-02-01T00:00:01Z");
        admitted(4, claim("acme", 10));
        clock.set("2027-01-31T23:59:00Z");
        assertThat(admitted(3, claim("acme", 10))).isEqualTo(3);
        restart();
        clock.set("2027-02-01T00:00:02Z");

        assertThat(admitted(10, claim("acme", 10))).isEqualTo(3);
    }

    @Test
    void aNewAnchorOrZoneGivesNoFreePeriod() {
        QuotaCalendar moved =
                new QuotaCalendar(CalendarUnit.MONTH, ZoneId.of("Asia/Tokyo"), LocalDate.parse("2027-01-10"));
        admitted(10, claim("acme", 10));
        assertThat(admitted(1, claim("calls", "acme", 10, 1, moved))).isZero();

        clock.set("2027-02-01T00:00:00Z");
        restart();
        assertThat(admitted(11, claim("calls", "acme", 10, 1, moved))).isEqualTo(10);
        clock.set("2027-02-11T00:00:00Z");
        assertThat(admitted(1, claim("calls", "acme", 10, 1, moved))).isZero();
        assertThat(report(null))
                .containsExactly(new Line("calls", "acme", "2027-02-01T00:00:00Z", "2027-03-09T15:00:00Z", 10, 10));
    }

    @Test
    void eachThresholdIsPublishedOnceInEachPeriodEvenAcrossARestart() {
        admitted(9, claim("acme", 10));
        stores.drainEvents();
        restart();
        admitted(9, claim("acme", 10));
        assertThat(eventsSoFar()).containsExactly("80% at 8 of 10", "100% at 10 of 10");

        clock.set("2027-02-01T00:00:00Z");
        admitted(8, claim("acme", 10));
        assertThat(eventsSoFar()).hasSize(3);
        assertThat(events.get(2))
                .isEqualTo(new QuotaEvent(
                        "calls",
                        "acme",
                        80,
                        8,
                        10,
                        Instant.parse("2027-02-01T00:00:00Z"),
                        Instant.parse("2027-03-01T00:00:00Z")));
    }

    @Test
    void aCreditLastsCountsOnceAndEndsWithItsPeriod() {
        admitted(10, claim("acme", 10));
        assertThat(credit(claim("acme", 10), 5, "a")).isTrue();
        assertThat(credit(claim("acme", 10), 5, "a")).isFalse();
        credit(claim("acme", 10), -1, "b");
        restart();

        assertThat(admitted(9, claim("acme", 10))).isEqualTo(4);
        clock.set("2027-02-02T00:00:00Z");
        assertThat(credit(claim("acme", 10), 5, "a")).isFalse();
        assertThat(admitted(19, claim("acme", 10))).isEqualTo(10);
        assertThat(report("2027-01-31")).extracting(Line::used).containsExactly(14L);
    }

    private boolean credit(QuotaTerms terms, long amount, String id) {
        Period period = counts.read(terms).join().period();
        boolean added = stores.credit(
                terms,
                period,
                new UsageReport.GivenCredit(id, amount, clock.instant().toString(), "ann", "r"));
        counts.read(terms).join();
        return added;
    }

    @Test
    void aPrepaidBalanceWarnsAfterEveryTopUpAndIsNeverPruned() {
        QuotaCalendar lifetime = new QuotaCalendar(CalendarUnit.LIFETIME, ZoneId.of("UTC"), QuotaCalendar.NEW_YEAR);
        QuotaTerms balance = claim("balance", "acme", 0, 1, lifetime);
        assertThat(admitted(1, balance)).isZero();
        credit(balance, 100, "first");
        assertThat(admitted(101, balance)).isEqualTo(100);
        clock.set("2037-01-01T00:00:00Z");
        stores.prune();
        credit(balance, 10, "second");

        assertThat(admitted(11, balance)).isEqualTo(10);
        assertThat(eventsSoFar())
                .containsExactly("80% at 80 of 100", "100% at 100 of 100", "80% at 108 of 110", "100% at 110 of 110");
        assertThat(events).extracting(QuotaEvent::to).containsOnly(Instant.MAX);
        assertThat(report(null)).containsExactly(new Line("balance", "acme", "1970-01-01T00:00:00Z", "", 110, 0));
    }

    @Test
    void aLateChargeOrRefundReachesThePeriodInWhichItsRequestBegan() {
        QuotaTerms january = claim("acme", 10);
        admitted(4, january);
        clock.set("2027-03-01T00:00:00Z");
        admitted(1, claim("acme", 10));

        counts.add(january, MONTHS.periodAt(january.time()), 3);
        counts.add(january, MONTHS.periodAt(january.time()), -1);
        counts.add(january, MONTHS.periodAt(january.time() + 31 * 86_400), 5);

        assertThat(Stream.of("2027-01-15", "2027-02-15", "2027-03-15").flatMap(day -> report(day).stream()))
                .extracting(Line::used)
                .containsExactly(6L, 5L, 1L);
    }

    @Test
    void adjustmentsInAnyOrderLeaveWhatTheirRuleSays() {
        Random random = new Random(23);
        LastingUsage store = stores.storeOf("calls").usage();
        Map<UsageHistory.Position, UsageRow> expected = new HashMap<>();
        Set<String> ids = new HashSet<>();
        for (int i = 0; i < 400; i++) {
            QuotaTerms terms = claim(List.of("a", "a b", "#made-up").get(random.nextInt(3)), 10);
            Period period = MONTHS.periodAt(terms.time() - random.nextInt(4) * 31L * 86_400L);
            String id = random.nextBoolean() ? "" : "id" + random.nextInt(150);
            UsageRow row = UsageRow.of(
                    terms,
                    period,
                    random.nextInt(id.isEmpty() ? 0 : -20, 50),
                    new Credit(random.nextInt(-1, 3) * 7L, 0));
            Adjustment adjustment = new Adjustment(row, id, "");
            UsageRow before = expected.get(UsageHistory.Position.of(row));
            boolean applies = id.isEmpty()
                    ? !adjustment.applyTo(before).equals(before)
                    : ids.add(terms.key().id() + "/" + id);
            if (applies) {
                expected.put(UsageHistory.Position.of(row), adjustment.applyTo(before));
            }
            assertThat(store.adjust(List.of(adjustment)))
                    .as("%s on %s", adjustment, before)
                    .containsExactly(applies);
        }

        assertThat(IntStream.range(0, store.history().shards())
                        .boxed()
                        .flatMap(shard -> store.history().rowsFrom(shard, UsageHistory.Position.START, 99).stream()))
                .containsExactlyInAnyOrderElementsOf(expected.values());
        assertThat(used(claim("a", 10)))
                .isEqualTo(report(null).stream()
                        .filter(line -> line.key().equals("a"))
                        .findFirst()
                        .orElseThrow()
                        .used());
    }

    @Test
    void theReportGivesEachRowOfTheDayOnceOverItsPages() {
        QuotaCalendar days =
                new QuotaCalendar(CalendarUnit.DAY, ZoneId.of("Pacific/Kiritimati"), QuotaCalendar.NEW_YEAR);
        List<String> keys = IntStream.range(0, 1100)
                .mapToObj(i -> "k" + i + List.of("", " x", "é", "~", "😀").get(i % 5))
                .toList();
        for (String time : List.of("2026-12-31T09:00:00Z", "2026-12-31T11:00:00Z", "2027-01-01T11:00:00Z")) {
            clock.set(time);
            keys.stream()
                    .map(key -> send(claim(key, 10), claim("daily", key, 5, 1, days)))
                    .toList()
                    .forEach(CompletableFuture::join);
        }

        List<Line> rows = report("2027-01-01");

        assertThat(rows)
                .containsExactlyInAnyOrderElementsOf(keys.stream()
                        .flatMap(key -> Stream.of(
                                new Line("calls", key, "2027-01-01T00:00:00Z", "2027-02-01T00:00:00Z", 1, 10),
                                new Line("daily", key, "2026-12-31T10:00:00Z", "2027-01-01T10:00:00Z", 1, 5)))
                        .toList());
        assertThat(report("2025-01-01")).isEmpty();
    }

    @Test
    void historyIsKeptForThirteenMonthsAndMadeUpKeysForAsManyPeriods() {
        QuotaCalendar days = new QuotaCalendar(CalendarUnit.DAY, ZoneId.of("UTC"), QuotaCalendar.NEW_YEAR);
        admitted(1, claim("gone", 10), claim("daily", "stays", 5, 1, days));
        admitted(1, claim("stays", 10));
        admitted(1, claim("daily", "#made-up", 5, 1, days));
        clock.set("2027-02-01T00:00:00Z");
        admitted(2, claim("stays", 10));
        report(null);
        stores.prune();
        assertThat(report("2027-01-15")).extracting(Line::key).containsExactlyInAnyOrder("gone", "stays", "stays");

        clock.set("2028-03-01T00:00:00Z");
        stores.prune();
        assertThat(report("2027-01-15")).isEmpty();
        assertThat(report("2027-02-15")).extracting(Line::used).containsExactly(2L);
        assertThat(admitted(11, claim("gone", 10))).isEqualTo(10);
    }

    @Test
    void aFloodOfMadeUpKeysIsBoundedLosesNoRowAndIsBilledInTheOverflowRow() {
        maxKeys = 160;
        admitted(1, claim("acme", 10));
        admitted(1, claim("#light", 10));
        admitted(10, claim("#heavy", 10));
        for (int i = 0; i < 2000; i++) {
            assertThat(admitted(1, claim("#" + i, 10))).isOne();
        }
        assertThat(admitted(50, claim("#late", 10))).isEqualTo(10);
        for (int i = 0; i < 300; i++) {
            admitted(1, claim("consumer" + i, 10));
        }
        restart();

        assertThat(used(claim("acme", 10))).isOne();
        assertThat(used(claim("#light", 10))).isOne();
        assertThat(admitted(1, claim("#heavy", 10))).isZero();
        assertThat(report(null)).hasSize(160 + 301 + 1);
        assertThat(report(null))
                .filteredOn(row -> row.key().equals("#overflow"))
                .extracting(Line::used)
                .containsExactly(2000L - 158 + 10);
    }

    @Test
    void theNextPeriodHasRoomAgainAndTheLastKeepsItsRows() {
        maxKeys = 16;
        IntStream.range(0, 200).forEach(i -> admitted(1, claim("#" + i, 10)));
        clock.set("2027-02-15T12:00:00Z");

        admitted(3, claim("#new", 10));

        assertThat(report(null)).extracting(Line::key).containsExactly("#new");
        assertThat(report("2027-01-15").stream().mapToLong(Line::used).sum()).isEqualTo(200);
    }
}

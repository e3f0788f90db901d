package io.github.headgate.http.plans;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.core.internal.usage.SplitBounds;
import io.github.headgate.http.EventReceiver;
import io.github.headgate.http.Reply;
import io.github.headgate.http.Upstreams;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What finance and support see of credits, groups, splits, imports and usage events. It runs on both stores. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class BillCases extends QuotaCases {

    private static final String TEAM = """
consumers.ann: {api-keys: [ann-key], group: acme}, consumers.bob: {api-keys: [bob-key], group: acme}, consumers.solo.api-keys: [solo-key]""";
    private static final String[] ANN = {"X-API-Key", "ann-key"};
    private static final String[] BOB = {"X-API-Key", "bob-key"};

    private Reply act(String path, String json) {
        return gateway.post("/actuator/headgate/" + path, json.replace('\'', '"'));
    }

    private Reply report(String query) {
        return gateway.endpoint("/reports/usage?" + query);
    }

    /** The rows without their periods. */
    private List<String> lines(String query) {
        return report("format=csv&" + query)
                .body()
                .lines()
                .skip(1)
                .map(line -> line.replaceAll(",[-\\d]{10}T[^,]*", ""))
                .toList();
    }

    private Reply importing(String csv) {
        return PlanGateways.importInto(gateway, csv);
    }

    @Test
    void aResetIsACreditAndItsUndoANegativeOne() {
        gateway.run(yaml(quota(10, ""), ""));
        gateway.statuses(11, "/x", ACME);

        Reply reset = act("p/reset", "{'consumer': 'acme', 'reason': 'our fault'}");
        assertThat(gateway.get("/x", ACME).header("X-Quota-Limit")).isEqualTo("20");
        gateway.statuses(2, "/x", ACME);

        assertThat(lines("")).containsExactly("calls,acme,13,10,month,UTC,10,true");
        act("p/reset", "{'undo': '" + reset.json("undo") + "'}");
        assertThat(gateway.get("/x", ACME).status()).isEqualTo(429);
        assertThat(lines("")).containsExactly("calls,acme,13,10,month,UTC,0,true");
        assertThat(report("").each("usage/0/credits", "reason"))
                .containsExactlyInAnyOrder("reset: our fault", "undo of a reset");
    }

    @Test
    void aResetOfOneLimitLeavesTheOthers() {
        String policy = "r" + year;
        gateway.run("""
headgate: {global-policies: [%s], consumers.acme.api-keys: [acme-key], policies.%1$s: {rate-limits: [{selectors: [consumer], windows: [2/300d]}],
  quotas: [{name: calls, limit: 9, per: month}, {name: daily, limit: 3, per: day}]}}""".formatted(policy));
        gateway.statuses(3, "/x", ACME);

        act(
                policy + "/reset",
                "{'key': 'acme', 'limit': '" + gateway.endpoint("/" + policy).json("keys/0/limit") + "'}");
        assertThat(gateway.statuses(2, "/x", ACME)).containsExactly(200, 429);
        act(policy + "/reset", "{'key': 'acme', 'limit': 'daily'}");

        assertThat(lines("")).containsExactly("calls,acme,3,9,month,UTC,0,true", "daily,acme,3,3,day,UTC,3,true");
        assertThat(act(policy + "/reset", "{'key': 'acme', 'limit': 'dayly'}").body())
                .contains("daily");
    }

    /** It comes last, since a lifetime's row is in every later report. */
    @Test
    @Order(Integer.MAX_VALUE)
    void aTopUpCountsOnceAndIsKeptWithWhoGaveItAndWhy() {
        gateway.run(yaml("quotas: [{name: balance, limit: 0, per: lifetime}]", ""));
        String topUp = "{'consumer': 'acme', 'quota': 'balance', 'amount': 2, 'reason': 'order <7>', 'id': 'pay 1'}";
        Reply empty = gateway.get("/x", ACME);
        assertThat(empty.status()).isEqualTo(429);
        assertThat(empty.header("Retry-After") + empty.header("X-Quota-Reset")).isEmpty();

        assertThat(act("overrides/credit", topUp).number("remaining")).isEqualTo(2);
        assertThat(act("overrides/credit", topUp).json("changed")).isEqualTo(false);

        assertThat(gateway.statuses(3, "/x", ACME)).containsExactly(200, 200, 429);
        assertThat(gateway.get("/quota", ACME).body())
                .contains("\"limit\":2,\"used\":2,\"remaining\":0,\"resetsAt\":null");
        assertThat(report("quota=balance").json("usage/0/credits/0"))
                .isEqualTo(Map.of(
                        "id",
                        "pay 1",
                        "amount",
                        2,
                        "at",
                        year + "-01-15T00:00:00Z",
                        "by",
                        "an operator",
                        "reason",
                        "order <7>"));
        assertThat(gateway.endpoint("/reports/explain?consumer=acme").body()).doesNotContain("for another");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            'consumer': 'acme', 'quota': 'cals', 'amount': 1, 'reason': 'r'      | calls
            'consumer': 'acme', 'quota': 'calls', 'amount': 1.5, 'reason': 'r'   | whole number
            'consumer': 'acme', 'quota': 'calls', 'amount': 1                    | reason
            'consumer': 'acme-key', 'quota': 'calls', 'amount': 1, 'reason': 'r' | API key
            'quota': 'calls', 'amount': 1, 'reason': 'r'                         | either a consumer
            """)
    void aBadCreditIsRefusedWithItsCause(String fields, String cause) {
        gateway.run(yaml(quota(1, ""), ""));

        Reply reply = act("overrides/credit", "{" + fields + "}");

        assertThat(reply.status()).isEqualTo(400);
        assertThat(reply.body()).contains(cause).doesNotContain("acme-key");
    }

    @Test
    void aCreditBeforeTheFirstCallOpensTheConsumersOwnPeriod() {
        gateway.run(yaml(quota(1, ""), "consumers.acme.anchor: 2026-01-10"));

        act("overrides/credit", "{'key': 'acme', 'quota': 'calls', 'amount': 1, 'reason': 'r'}");

        assertThat(gateway.admitted(3, "/x", ACME)).isEqualTo(2);
        assertThat(report("").json("usage/0/to")).isEqualTo(year + "-02-10T00:00:00Z");
    }

    @Test
    void membersShareTheirGroupsPlanAndQuotaAndKeepLimitsOfTheirOwn() {
        gateway.run(yaml("require-consumer: true", TEAM + """
, consumers.acme: {policies: [team], limits.calls: 5}, consumers.ann.policies: [seat],
policies.team.quotas: [{name: calls, selectors: [group], limit: 1, per: month}], policies.seat.quotas: [{name: seat, limit: 2, per: month}]"""));

        assertThat(gateway.admitted(4, "/x", ANN)).isEqualTo(2);
        assertThat(gateway.admitted(2, "/x", ACME)).isEqualTo(2);
        assertThat(gateway.admitted(4, "/x", BOB)).isOne();
        assertThat(gateway.admitted(4, "/x", "X-API-Key", "solo-key")).isEqualTo(4);
        act("overrides/credit", "{'consumer': 'bob', 'quota': 'calls', 'amount': 1, 'reason': 'r'}");
        assertThat(gateway.admitted(4, "/x", BOB)).isOne();
        assertThat(lines("quota=calls")).containsExactly("calls,acme,6,5,month,UTC,1,true");

        act("overrides/ban", "{'consumer': 'acme', 'duration': '1h', 'reason': 'r'}");
        assertThat(gateway.get("/x", BOB).status()).isEqualTo(403);
        act("overrides/ban", "{'consumer': 'acme', 'duration': '0s'}");
    }

    @Test
    void aConsumerOrItsGroupExpires() {
        gateway.run(yaml(
                "require-consumer: true",
                TEAM + ", consumers.solo.expires: " + year + "-01-20, consumers.acme.expires: " + year
                        + "-01-25T12:00:00+02:00"));
        Supplier<Stream<Integer>> statuses = () -> Stream.of("solo-key", "ann-key")
                .map(key -> gateway.get("/x", "X-API-Key", key).status());

        assertThat(statuses.get()).containsExactly(200, 200);
        at("01-25T09:59:59Z");
        assertThat(statuses.get()).containsExactly(401, 200);
        at("01-25T10:00:00Z");
        assertThat(statuses.get()).containsExactly(401, 401);
    }

    @Test
    void theUpstreamHearsWhoItIsAndNeverWhatTheClientClaims() {
        gateway.run(yaml(
                "dry-run: false",
                "client: {consumer-header: X-Consumer, api-key-header: [X-API-Key, Authorization]}, " + TEAM));

        gateway.get("/x", "Authorization", "Bearer bob-key", "X-Consumer", "ann");
        gateway.get("/x", "Authorization", "Bearer bob-key", "X-API-Key", "ann-key");
        gateway.get("/x", "x-consumer", "ann", "X_Consumer", "ann");

        assertThat(Upstreams.headersOfCalls("X-Consumer")).containsExactly("bob", "ann", null);
        assertThat(Upstreams.headersOfCalls("X_Consumer")).containsOnlyNulls();
    }

    @Test
    void aRouteSetsWhatItCostsInEveryPlanAndMayBeFree() {
        gateway.run(yaml(quota(7, ""), """
policies.marked.quotas: [{name: calls, cost: 3}], routes.any.policies: [free], policies.free: {when.paths: [/free/**], quotas: [{name: calls, cost: 0}]}"""));

        assertThat(gateway.admitted(3, "/marked", ACME)).isEqualTo(2);
        assertThat(gateway.statuses(2, "/free/../x", ACME)).containsExactly(200, 429);
        assertThat(gateway.admitted(3, "/free/x", ACME)).isEqualTo(3);
        assertThat(used()).isEqualTo(7);
    }

    private void useOnTwoDays(String more) {
        gateway.run(yaml(quota(9, "selectors: [group]"), TEAM));
        gateway.get("/x", ANN);
        gateway.reload(yaml(quota(9, "selectors: [group], report-by: [day, consumer]"), TEAM + more));
        gateway.statuses(2, "/x", ANN);
        gateway.get("/x", BOB);
        at("01-16T00:00:00Z");
        gateway.statuses(3, "/x", BOB);
    }

    @Test
    void theReportAndTheCallerSplitACountByDayAndMemberAndTheRowsAddUp() {
        useOnTwoDays("");
        String day = "calls,acme,%d,9," + year + "-01-%d,month,UTC,0,true";
        String unsplit = "calls,acme,1,9,,month,UTC,0,true";

        assertThat(lines("by=day")).containsExactly(day.formatted(3, 15), day.formatted(3, 16), unsplit);
        assertThat(lines("by=Day&key=acme&quota=calls&from=" + year + "-01-16"))
                .containsExactly(day.formatted(3, 16), unsplit);
        assertThat(report("by=consumer").each("usage", "consumer")).containsExactly("ann", "bob", "");
        assertThat(report("by=consumer&by=day").each("usage", "used")).containsExactly(2, 1, 3, 1);
        assertThat(lines("key=ann")).isEmpty();
        at("03-01T00:00:00Z");
        assertThat(gateway.get("/quota?by=consumer&at=" + year + "-01-02", ANN).json("quotas/0/by"))
                .isEqualTo(List.of(
                        Map.of("consumer", "ann", "used", 2),
                        Map.of("consumer", "bob", "used", 4),
                        Map.of("consumer", "", "used", 1)));
        assertThat(gateway.get("/quota?at=" + year + "-02-02", ANN).number("quotas/0/used"))
                .isZero();
        assertThat(gateway.get("/quota?by=model", ANN).status()).isEqualTo(400);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "month=2026-11",
                "by=day",
                "format=xml",
                "from=2030-02-01&to=2030-01-01",
                "at=2030-01-01&to=2030-01-02",
                "from=x"
            })
    void aParameterThatCannotBeHonouredGets400(String query) {
        gateway.run(yaml(quota(1, ""), ""));

        assertThat(report(query).status()).isEqualTo(400);
    }

    @Test
    void aClientThatMakesUpValuesGetsAThousandSplitsAndTheRestIsOther() {
        gateway.run(yaml(quota(9999, "report-by: ['query:q']"), ""));

        IntStream.range(0, SplitBounds.MOST_FOR_A_KEY + 5).forEach(i -> gateway.get("/live/x?q=hush" + i, ACME));

        assertThat(lines("by=query:q"))
                .hasSize(1001)
                .contains("calls,acme,5,9999,#other,month,UTC,0,true")
                .noneMatch(line -> line.contains("hush"));
    }

    @Test
    void anExportComesBackWholeAndTwiceIsAsOnce() {
        useOnTwoDays("");
        act("overrides/credit", "{'key': 'acme', 'quota': 'calls', 'amount': 4, 'reason': 'r'}");
        List<String> exported = lines("by=day,consumer");
        String moved = report("format=csv&by=day,consumer").body().replace("acme", "'=copy");

        assertThat(importing(moved).json("changed")).isEqualTo(true);
        assertThat(importing(moved).json("changed")).isEqualTo(false);

        assertThat(lines("by=day,consumer&key=%3Dcopy"))
                .isEqualTo(exported.stream()
                        .map(line -> line.replace("acme", "'=copy"))
                        .toList());
    }

    @Test
    void anImportRaisesACountOrAddsOnceHoweverItWasSaved() {
        gateway.run(yaml(quota(10, ""), ""));
        gateway.statuses(3, "/x", ACME);
        String period = year + "-01-01T00:00:00Z," + year + "-02-01T00:00:00Z,";

        importing("quota,key,from,to,used,limit\r\ncalls,acme," + period + "2,10\r\n");
        assertThat(used()).isEqualTo(3);
        importing(("\uFEFFQuota, Key,From,To,Used\n\n\"calls\", acme ," + period + "5").replace(',', ';'));
        assertThat(used()).isEqualTo(5);
        IntStream.range(0, 2).forEach(i -> importing("quota,key,from,to,used,id\rcalls,acme," + period + "4,a"));
        assertThat(gateway.admitted(3, "/x", ACME)).isOne();

        Reply bad = importing("quota,key,from,to,used\ncalls,new," + period + "4\ncalls,acme," + period + "many");
        assertThat(bad.status()).isEqualTo(400);
        assertThat(bad.body()).contains("Line 3", "used must be", "Nothing was imported");
        assertThat(lines("key=new")).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("spellingsOfAnImport")
    void anImportThatIsWrittenOtherwiseReadsTheSameOrIsRefusedWithTheCause(String clean, String typed, String cause) {
        gateway.run(yaml(quota(10, "selectors: [consumer, model], ignore-case: true"), ""));
        String csv =
                "quota,key,from,to,used,limit,per,zone\ncalls,ann|large,%d-01-01T00:00:00Z,%<d-02-01T00:00:00Z,1000,10,month,UTC\n"
                        .formatted(year);

        Reply reply = importing(csv.replace(clean, typed));

        assertThat(reply.body()).contains(cause == null ? "imported 1 row" : cause);
        assertThat(lines(""))
                .isEqualTo(cause == null ? List.of("calls,ann|large,1000,10,month,UTC,0,true") : List.of());
    }

    static Stream<Arguments> spellingsOfAnImport() {
        Stream<Arguments> read = Stream.of(
                        List.of(",", "\t"),
                        List.of(",", " ; "),
                        List.of(",", " , "),
                        List.of("\n", " \r\n\r\n"),
                        List.of("\n", "\r"),
                        List.of("ann|large", "ANN|Large"),
                        List.of("quota,key", "QUOTA,Key"),
                        List.of("month", "Month"),
                        List.of("UTC", "utc"),
                        List.of("Z", "z"),
                        List.of("T00", " 00"))
                .map(pair -> Arguments.of(pair.get(0), pair.get(1), null));
        return Stream.concat(
                read,
                Stream.of(
                        Arguments.of("1000", "1.000", "separator of thousands"),
                        Arguments.of("1000", "\"1,000\"", "separator of thousands"),
                        Arguments.of("1000", "1 000", "separator of thousands"),
                        Arguments.of("calls", "CALLS", "letter case"),
                        Arguments.of(",", "|", "must name the columns"),
                        Arguments.of("quota,", "sep=,\nquota,", "must name the columns")));
    }

    @Test
    void aRefreshSaysWhenAQuotaStartsAfresh() {
        gateway.run(yaml(quota(3, ""), ""));

        gateway.reload(yaml(quota(3, "").replace("month", "week"), ""));

        assertThat(gateway.endpoint("").json("reloadWarnings/0").toString())
                .contains("'calls' starts afresh", "month to week");
    }

    @Test
    void eventsAddUpToTheReportThroughAReceiverThatFailsAndLeaveOutCreditsAndImports() {
        try (EventReceiver receiver = new EventReceiver()) {
            receiver.answer(503);
            useOnTwoDays(", usage.events: {url: '" + receiver.url()
                    + "', every: 100ms, headers.Authorization: Bearer hush}");
            act("overrides/credit", "{'key': 'acme', 'quota': 'calls', 'amount': 4, 'reason': 'r'}");
            importing(report("format=csv").body().replace("acme", "copy"));
            await().until(() -> gateway.endpoint("").json("events/problem") != null);
            assertThat(gateway.get("/actuator/metrics/headgate.usage.outbox").number("measurements/0/value"))
                    .isGreaterThanOrEqualTo(3);
            assertThat(gateway.get("/actuator/configprops").body()).doesNotContain("hush");

            receiver.answer(202);

            await().until(() -> gateway.endpoint("").number("events/waiting") == 0);
            assertThat(receiver.sums(event -> event.getSubject() + " "
                            + EventReceiver.dataOf(event).get("consumer") + " "
                            + event.getTime().getDayOfMonth()))
                    .isEqualTo(Map.of("acme ann 15", 2L, "acme bob 15", 1L, "acme bob 16", 3L));
            assertThat(receiver.sums(event -> event.getType() + " " + event.getSource()))
                    .containsOnlyKeys("headgate.usage headgate");
            assertThat(receiver.authorizations()).containsOnly("Bearer hush");
            gateway.reload(yaml(quota(9, ""), ""));
        }
    }
}

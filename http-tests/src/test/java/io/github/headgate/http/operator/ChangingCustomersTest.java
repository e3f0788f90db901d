package io.github.headgate.http.operator;

import static io.github.headgate.http.operator.Accounts.signUp;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.http.Gateway;
import io.github.headgate.http.Time;
import io.github.headgate.http.Upstreams;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Look-ups and the customers' report, while a directory's customers change. */
class ChangingCustomersTest {

    private static final String PLANS = """
        headgate:
          routes: {a.policies: [dear], b.policies: [known]}
          policies:
            known: {require-consumer: true}
            dear: {when.paths: [/a/dear/**], quotas: [{name: calls, cost: 5}]}
            free: {quotas: [{name: calls, limit: 2, per: month}]}
            pro: {quotas: [{name: calls, limit: 10, per: month}]}
            team: {quotas: [{name: shared, selectors: [group], limit: 2, per: month}]}
            unmetered: {priority: normal}
        """;

    private static Gateway gateway;

    @BeforeAll
    static void start() {
        Upstreams.reset();
        gateway = Gateway.start(
                OperatorGateways.surroundings() + OperatorGateways.WRITABLE, PLANS, Time.class, Accounts.class);
    }

    @AfterAll
    static void stop() {
        gateway.close();
    }

    private static void awaitOutcome(String query, String part) {
        await().untilAsserted(() -> assertThat(
                        gateway.endpoint("/reports/explain?" + query).json("outcome/sentence"))
                .asString()
                .contains(part));
    }

    @Test
    void aLookUpByNameFollowsAnUpgradeAndARevocation() {
        gateway.statuses(2, "/a", signUp("ann", "free", null));
        awaitOutcome("consumer=ann&path=/tenants/t/x", "would get 429");

        signUp("ann", "pro", null);
        awaitOutcome("consumer=ann", "Nothing refuses this client");
        assertThat(gateway.endpoint("/reports/customers?filter=ann").number("rows/0/remaining"))
                .isEqualTo(8);

        signUp("ann", "unmetered", null);
        awaitOutcome("consumer=ann", "Nothing refuses this client");
        await().until(() -> gateway.endpoint("/reports/customers?filter=ann").json("rows/0/remaining") == null);

        Accounts.revoke("ann");
        awaitOutcome(
                "consumer=ann&path=/b",
                "No consumer of this name is known, so an API key of it counts as none. As a login: This request would get 403");
    }

    @Test
    void aPathThatCostsMoreThanIsLeftRefusesOnlyThere() {
        gateway.get("/a", signUp("bob", "free", null));

        awaitOutcome("consumer=bob", "429 on some paths or methods of route a ");
    }

    @Test
    void aCreditByKeyKnowsTheLimitOfAnOddName() {
        gateway.get("/a", signUp("50%|off", "pro", null));
        Object key = gateway.endpoint("/reports/customers?filter=off").json("rows/0/key");

        assertThat(OperatorGateways.act(
                                gateway,
                                "overrides/credit",
                                "{'key': '" + key + "', 'quota': 'calls', 'amount': 5, 'reason': 'r'}")
                        .number("limit"))
                .isEqualTo(15);
    }

    @Test
    void aGroupsRefusalsAreFoundByItsName() {
        gateway.statuses(3, "/a", signUp("cyd", "team", "team-red"));

        assertThat(gateway.endpoint("/reports/refusals?consumer=team-red").each("refusals", "consumer"))
                .containsExactly("cyd");
    }
}

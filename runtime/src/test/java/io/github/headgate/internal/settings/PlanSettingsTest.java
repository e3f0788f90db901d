package io.github.headgate.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.policy.CalendarUnit;
import io.github.headgate.core.internal.policy.QuotaOptions;
import io.github.headgate.core.internal.policy.ReportBy;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.Store;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PlanSettingsTest {

    private static final String QUOTA = "policies.p.quotas: [{name: calls, limit: 10, per: month}]";

    private static Settings read(String body) {
        return TestConfigurations.settings(TestConfigurations.yaml("headgate: {" + body + "}"));
    }

    @Test
    void aQuotaHasTheDocumentedDefaults() {
        assertThat(read(QUOTA).policySet().policies().get(0).quotas())
                .containsExactly(new QuotaOptions(
                        "calls",
                        List.of(Selector.CREDENTIAL),
                        10,
                        CalendarUnit.MONTH,
                        ZoneId.of("UTC"),
                        List.of(),
                        false,
                        null,
                        null,
                        Store.LOCAL,
                        ReportBy.NOTHING));
        assertThat(read(""))
                .extracting(Settings::consumers, Settings::directory, Settings::usage)
                .containsExactly(Map.of(), DirectoryOptions.DEFAULTS, UsageOptions.DEFAULTS);
    }

    @Test
    void aFileAsTypedAndVariablesGiveTheSameAsACleanOne() {
        Settings clean = read("""
policies.p: {require-consumer: true, quotas: [{name: api-calls, limit: 1000, per: month, zone: Europe/Berlin, warn-at: [50%, 80%]}]},
consumers.acme: {zone: America/New_York, anchor: 2026-01-31, limits: {api-calls: 5}, scale: 2}, usage.path: /quota""");

        assertThat(read("""
policies.p: {requireConsumer: yes, Quotas: [{name: api-calls, selectors: Consumer, limit: 1_000, per: ' Month', zone: europe/berlin, warn_at: '80 %, 50%'}]},
consumers.acme: {zone: AMERICA/NEW_YORK, anchor: '2026-01-31 ', limits.API_CALLS: '5', scale: 2.0}, usage.path: /quota/""")).isEqualTo(clean);
        assertThat(TestConfigurations.settings(TestConfigurations.variables(
                        "HEADGATE_POLICIES_P_REQUIRE_CONSUMER=true",
                        "HEADGATE_POLICIES_P_QUOTAS_0_NAME=api-calls",
                        "HEADGATE_POLICIES_P_QUOTAS_0_LIMIT=1000",
                        "HEADGATE_POLICIES_P_QUOTAS_0_PER=month",
                        "HEADGATE_POLICIES_P_QUOTAS_0_ZONE=Europe/Berlin",
                        "HEADGATE_POLICIES_P_QUOTAS_0_WARNAT=50%,80%",
                        "HEADGATE_CONSUMERS_ACME_ZONE=America/New_York",
                        "HEADGATE_CONSUMERS_ACME_ANCHOR=2026-01-31",
                        "HEADGATE_CONSUMERS_ACME_LIMITS_API_CALLS=5",
                        "HEADGATE_CONSUMERS_ACME_SCALE=2",
                        "HEADGATE_USAGE_PATH=/quota")))
                .isEqualTo(clean);
    }

    @Test
    void aConsumerWhoseNameEndsLikeAPropertyKeepsIt() {
        assertThat(read(QUOTA + ", consumers: {pat@example.zone: {policies: [p]}, big.scale: {api-keys: [k]}}")
                        .consumers())
                .containsOnlyKeys("pat@example.zone", "big.scale");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
policies.q.quotas: [{limit: 1, per: day}]                                         | policies.q.quotas[0].name       | needs name, limit and per
policies.q.quotas: [{name: n, limit: 1, per: 30d}]                                | policies.q.quotas[0].per        | hour, day, week, month, year
policies.q.quotas: [{name: n, limit: -1, per: day}]                               | policies.q.quotas[0].limit      | from 0
policies.q.quotas: [{name: 'a b', limit: 1, per: day}]                            | policies.q.quotas[0].name       | letters, digits
policies.q.quotas: [{name: n, limit: 1, per: day, zone: Berlin}]                  | policies.q.quotas[0].zone       | Europe/Berlin
policies.q.quotas: [{name: n, limit: 1, per: day, warn-at: 0.8}]                  | policies.q.quotas[0].warn-at    | 80%
policies.q.quotas: [{name: n, limit: 1, per: day, warn-at: 120%}]                 | policies.q.quotas[0].warn-at    | to 100%
policies.q.quotas: [{name: n, limit: 1, per: day, cost: 2}]                       | policies.q.quotas[0].cost       | could ever pass
policies.q.quotas: [{name: Calls, limit: 1, per: month}]                          | policies.q.quotas[0].name       | named 'calls'
policies.q.quotas: [{name: calls, limit: 1, per: day}]                            | policies.q.quotas[0].per        | policies.p.quotas[0] differs
policies.q.quotas: [{name: calls, limit: 1, per: month, selectors: [ip]}]         | policies.q.quotas[0].selectors  | differs
policies.q.quotas: [{name: calls, limit: 1, per: month, charge.statuses: [2xx]}]  | policies.q.quotas[0].charge     | differs
policies.q.quotas: [{name: n, limit: 1, per: day, store: redis}]                  | policies.q.quotas[0].store      | Add the dependency
policies.q.quotas: [{name: cals, cost: 5}]                                        | policies.q.quotas[0].limit      | 'calls'
policies.q.quotas: [{name: calls, cost: 5, zone: UTC}]                            | policies.q.quotas[0].zone       | only sets a cost
policies.q.quotas: [{name: n, limit: 1, per: day, report-by: [month]}]            | policies.q.quotas[0].report-by[0] | day
consumers: {pat: {group: team}, team: {group: firm}}                              | consumers.pat.group             | one level
consumers.acme.expires: next week                                                 | consumers.acme.expires          | next week
usage.events.headers: {Authorization: x}                                          | usage.events.url                | Say where
usage.events: {url: 'http://billing/events', every: 2d}                           | usage.events.every              | once a day
consumers.acme.limits: {cals: 5}                                                  | consumers.acme.limits.cals      | 'calls'
consumers.acme.anchor: 2026-02-30                                                 | consumers.acme.anchor           | 2026-02-30
consumers.acme.anchor: 31                                                         | consumers.acme.anchor           | year-month-day
consumers.acme.scale: 0                                                           | consumers.acme.scale            | from 0.001
directory.url: accounts/consumers                                                 | directory.url                   | http or https
directory.cache: 60                                                               | directory.cache                 | Add a unit
usage.path: quota                                                                 | usage.path                      | slash
usage.keep: 13m                                                                   | usage.keep                      | whole number
""")
    void aMistakeNamesThePropertyAndTheFix(String body, String property, String fix) {
        assertThat(TestConfigurations.mistakes("headgate: {" + QUOTA + ", " + body + "}"))
                .singleElement()
                .satisfies(mistake -> {
                    assertThat(mistake.property()).isEqualTo("headgate." + property);
                    assertThat(mistake.toString()).contains(fix);
                });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "url: 'http://me:hush@accounts/x'",
                "url: 'accounts/x?token=hush'",
                "headers: {Authorization: 'hush “”'}",
                "headers: 'Authorization: hush'",
                "header: hush",
                "authorization: hush"
            })
    void noReportShowsTheDirectorysCredentials(String body) {
        assertThat(TestConfigurations.mistakes("headgate.directory: {" + body + "}")
                        .toString())
                .contains("headgate.directory")
                .doesNotContain("hush");
    }
}

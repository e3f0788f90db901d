package io.github.headgate.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.headgate.core.internal.policy.BodyPrice;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ModelSettingsTest {

    private static Settings read(String policy) {
        return TestConfigurations.settings(TestConfigurations.yaml("headgate.policies.p: {" + policy + "}"));
    }

    private static String rule(String more) {
        return "rate-limits: [{selectors: [ip], windows: [{requests: 9, per: 1s}], " + more + "}]";
    }

    private static BodyPrice priceOf(String charge) {
        return read(rule("charge: {" + charge + "}"))
                .policySet()
                .policies()
                .get(0)
                .rateLimits()
                .get(0)
                .price();
    }

    @Test
    void tokensAreAWordOrWeights() {
        assertThat(priceOf("tokens: ' Total '")).isEqualTo(BodyPrice.Tokens.TOTAL);
        assertThat(priceOf("tokens: output")).isEqualTo(BodyPrice.Tokens.weights(0, 0, 0, 1));
        assertThat(priceOf("tokens: {cachedInput: 0.1, OUTPUT: 4}")).isEqualTo(BodyPrice.Tokens.weights(1, 0.1, 1, 4));
        assertThat(priceOf("tokens.input: 2")).isEqualTo(BodyPrice.Tokens.weights(2, 2, 2, 1));
        assertThat(priceOf("cost-field: usage.totalCost")).isEqualTo(new BodyPrice.Field("usage.totalCost", null));
    }

    static Stream<Arguments> mistakes() {
        return Stream.of(
                Arguments.of(rule("charge.tokens: true"), "charge.tokens", "Write total, input or output"),
                Arguments.of(rule("charge.tokens: ''"), "charge.tokens", "Write total, input or output"),
                Arguments.of(rule("charge.tokens: {ouput: 4}"), "tokens.ouput", "Did you mean 'output'"),
                Arguments.of(rule("charge.tokens: {input: -1}"), "tokens.input", "that is 0, or from"),
                Arguments.of(rule("charge.tokens: {input: 0, output: 0}"), "charge.tokens", "nothing is ever charged"),
                Arguments.of(rule("charge: {tokens: total, cost-header: X-Cost}"), "charge", "one source"),
                Arguments.of(rule("charge.tokens: total, cost: 2"), "cost", "The tokens are the cost"),
                Arguments.of(rule("charge.cost-field: $.usage.credits"), "cost-field", "joined by dots"),
                Arguments.of(rule("charge.money: true"), "charge.money", "No model has a price"),
                Arguments.of(rule("charge: {money: true, tokens: total}"), "charge.money", "Remove tokens"),
                Arguments.of("quotas: [{name: q, limit: 5.50, per: day}]", "limit", "money"),
                Arguments.of(
                        "quotas: [{name: q, limit: 10000000.01, per: day, charge: {money: true, cost-field: c}}]",
                        "limit",
                        "million"),
                Arguments.of(
                        "quotas: [{name: q, limit: 5.000, per: day, charge: {money: true, cost-field: c}}]",
                        "limit",
                        "no separators"),
                Arguments.of("priority: critical, when.body.model: [big]", "priority", "condition on the body"),
                Arguments.of(rule("max-wait: 3"), "max-wait", "Add a unit"),
                Arguments.of("in-flight: [{selectors: [ip]}]", "in-flight[0].limit", "needs selectors and limit"),
                Arguments.of("in-flight: [{limit: 5}]", "in-flight[0].selectors", "needs selectors"),
                Arguments.of("in-flight: {selectors: [ip], limit: 5}", "in-flight", "Write a list here"),
                Arguments.of("in-flight: [{selectors: [body], limit: 5}]", "selectors[0]", "Write body:FIELD"),
                Arguments.of(
                        "in-flight: [{selectors: ['body:messages[0].role'], limit: 5}]",
                        "selectors[0]",
                        "Write body:FIELD"));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void aMistakeNamesItsPropertyAndTheFix(String policy, String property, String fix) {
        assertThatThrownBy(() -> read(policy)).hasMessageContaining(property).hasMessageContaining(fix);
    }
}

package io.github.headgate.internal.settings;

import static io.github.headgate.internal.settings.TestConfigurations.environment;
import static io.github.headgate.internal.settings.TestConfigurations.mistakes;
import static io.github.headgate.internal.settings.TestConfigurations.read;
import static io.github.headgate.internal.settings.TestConfigurations.refusal;
import static io.github.headgate.internal.settings.TestConfigurations.variables;
import static io.github.headgate.internal.settings.TestConfigurations.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.headgate.internal.binding.Mistake;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProxySettingsTest {

    private static final String KUBERNETES = "spring.main.cloud-platform: kubernetes\n";
    private static final String LIMIT = "headgate.limit: 100/1m\n";
    private static final String BY_CONSUMER = "rate-limits: [{selectors: [consumer], windows: [1/1s]}]";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "spring.main.cloud-platform: kubernetes",
                "spring.main.cloud-platform: heroku",
                "server.forward-headers-strategy: NATIVE",
                "server.forwardHeadersStrategy: framework",
                "server.forward-headers-strategy: none\nspring.main.cloud-platform: kubernetes",
                "spring.main.cloud-platform: kubernetes\nheadgate.client.trusted-proxies: ${UNSET:}",
                "spring.main.cloud-platform: kubernetes\nheadgate.client.trusted-proxies: []"
            })
    void whereAProxyIsLikelyStartUpNamesTheChoices(String surroundings) {
        assertThat(mistakes(LIMIT + surroundings))
                .singleElement()
                .asString()
                .contains("headgate.client.trusted-proxies", "default-limit", "private", "CIDR", "none");
    }

    @Test
    void kubernetesIsKnownByItsVariables() {
        assertThat(refusal(variables("KUBERNETES_SERVICE_HOST=10.0.0.1", "KUBERNETES_SERVICE_PORT=443"), yaml(LIMIT)))
                .hasMessageContaining("KUBERNETES");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{global-policies: [p], policies.p.quotas: [{name: q, limit: 1, per: day}]}",
                "{routes.a.policies: [p], policies.p.in-flight: [{selectors: [route, 'header:X-Team'], limit: 1}]}",
                "{consumers.a.policies: [p], policies.p.rate-limits: [{selectors: [ip], windows: [1/1s]}]}",
                "{global-policies: [p], policies.p: {when.authenticated: false, " + BY_CONSUMER + "}}",
                "{policies.p: {" + BY_CONSUMER + "}}\n"
                        + "spring.cloud.gateway.server.webflux.routes: [{id: a, metadata.headgate-policies: [p]}]"
            })
    void anyLimitThatCanFallBackOnTheAddressCounts(String headgate) {
        assertThat(mistakes(KUBERNETES + "headgate: " + headgate))
                .extracting(Mistake::property)
                .containsExactly("headgate.client.trusted-proxies");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{guard: true}",
                "{limit: 1/1s, policies.default-limit.dry-run: true}",
                "{global-policies: [p], policies.p.rate-limits: [{selectors: [route, method], windows: [1/1s]}]}",
                "{consumers.a.policies: [p], policies.p: {" + BY_CONSUMER + "}}",
                "{global-policies: [p], policies.p: {require-consumer: true, " + BY_CONSUMER + "}}",
                "{global-policies: [p], policies.p: {when.authenticated: true, " + BY_CONSUMER + "}}",
                "{limit: 1/1s, global-policies: [p], policies.p.require-consumer: true}"
            })
    void withNoLiveLimitByAddressNothingNeedsToBeSaid(String headgate) {
        assertThat(read(KUBERNETES + "headgate: " + headgate).client().proxiesDeclared())
                .isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "' None '", "[NONE]"})
    void noneSaysThatClientsConnectDirectly(String value) {
        Settings.Client client = read(KUBERNETES + LIMIT + "headgate.client.trusted-proxies: " + value)
                .client();

        assertThat(client.trustedProxies()).isEmpty();
        assertThat(client.mayHaveUndeclaredProxy()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"[private, 35.191.0.0/16]", "'Private , 35.191.0.0/16'"})
    void privateMayStandBesideRanges(String value) {
        assertThat(read(KUBERNETES + LIMIT + "headgate.client.trusted-proxies: " + value)
                        .client()
                        .trustedProxies())
                .contains("10.0.0.0/8", "127.0.0.0/8", "fe80::/10", "35.191.0.0/16");
    }

    @Test
    void aNameAndAContradictionAreMistakes() {
        assertThat(mistakes("headgate.client.trusted-proxies: [none, privat]"))
                .extracting(Mistake::fix)
                .satisfiesExactly(
                        fix -> assertThat(fix).contains("no proxy"),
                        fix -> assertThat(fix).contains("private, none"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "spring.main.cloud-platform: kubernetes",
                "server.forward-headers-strategy: native",
                "server.tomcat.remoteip.remote-ip-header: X-Forwarded-For"
            })
    void aServletContainerMustNotTakeTheAddressFromAHeader(String surroundings) {
        assertThatThrownBy(() -> onTomcat(surroundings))
                .hasMessageContainingAll("server.forward-headers-strategy", "Set this to framework");
        assertThat(onTomcat(KUBERNETES + "server.forward-headers-strategy: framework")
                        .client()
                        .proxiesDeclared())
                .isTrue();
    }

    private static Settings onTomcat(String surroundings) {
        return SettingsReader.read(
                environment(List.of(yaml(LIMIT + "headgate.client.trusted-proxies: none\n" + surroundings))),
                new Surroundings(Server.WEBFLUX_GATEWAY, false, Set.of(), true, Map.of()));
    }
}

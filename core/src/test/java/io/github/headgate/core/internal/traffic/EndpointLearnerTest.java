package io.github.headgate.core.internal.traffic;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EndpointLearnerTest {
    private final EndpointLearner learner = new EndpointLearner(7);
    private final SplittableRandom random = new SplittableRandom(1);

    @ParameterizedTest
    @CsvSource({
        "/orders/17, /orders/18",
        "/orders/17/items, /orders/9000/items",
        "/orders/b7e23ec2-9c1a-4f6e-8d55-0a1b2c3d4e5f, /orders/3",
        "/sku/AB-1234, /sku/ZZ-9876",
        "/orders, //orders/",
        "/a/b/c/d/e/f/g, /a/b/c/d/e/f/h"
    })
    void identifiersDoNotMakeANewEndpoint(String one, String other) {
        assertThat(get(one)).isEqualTo(get(other));
    }

    @Test
    void routesMethodsAndNamesDo() {
        assertThat(List.of(
                        get("/orders/1"),
                        get("/orders"),
                        get("/orders/search"),
                        get("/orders/1/items"),
                        get("/v1/orders"),
                        get("/v2/orders"),
                        learner.endpointOf("shop", "POST", "/orders", 1),
                        learner.endpointOf("other", "GET", "/orders", 1)))
                .doesNotHaveDuplicates();
    }

    @Test
    void aPlaceWithManyNamesBecomesAVariableButKeepsItsFrequentOnes() {
        for (int i = 0; i < 200; i++) {
            get("/users/" + word() + "/posts");
            get("/users/me/posts");
        }
        assertThat(get("/users/alice/posts")).isEqualTo(get("/users/bob/posts")).isNotEqualTo(get("/users/me/posts"));
        assertThat(get("/users/alice/posts")).isNotEqualTo(get("/users/alice/friends"));
    }

    @Test
    void realEndpointsAreLearnedAmongMadeUpPaths() {
        Set<Endpoint> madeUp = new HashSet<>();
        for (int i = 0; i < 20_000; i++) {
            madeUp.add(learner.endpointOf("shop", i % 2 == 0 ? "GET" : word(), "/" + word() + "/" + word(), 1));
            if (i > 1000 && i % 4 == 0) {
                get("/orders");
                get("/reports");
            }
        }
        assertThat(madeUp).hasSizeLessThan(200);
        assertThat(List.of(get("/orders"), get("/reports"), get("/" + word()))).doesNotHaveDuplicates();
    }

    @Test
    void aFullTreeStartsAfreshAndGivesTheSameIds() {
        Endpoint before = get("/orders/1");
        for (int i = 0; i < 20_000; i++) {
            get("/x/"
                    + String.join(
                            "/",
                            Stream.generate(() -> word().substring(0, 1))
                                    .limit(5)
                                    .toList()));
        }
        assertThat(get("/orders/2")).isEqualTo(before).isNotSameAs(before);
    }

    @Test
    void aLabelShowsNothingOfThePathAndDependsOnTheSalt() {
        String path = "/reset/secret/" + new UUID(1, 2);
        assertThat(get(path).label())
                .matches("shop GET #[0-9a-f]{8}")
                .isNotEqualTo(new EndpointLearner(8)
                        .endpointOf("shop", "GET", path, 1)
                        .label());
        assertThat(learner.endpointOf("shop", "secret", "/", 1).label()).isEqualTo("shop OTHER /");
    }

    @Test
    void aPathIsShownOnceManyClientsHaveSentEachOfItsSegments() {
        for (int client = 1; client < PathTemplate.CLIENTS_NEEDED; client++) {
            learner.endpointOf("shop", "GET", "/orders/" + client + "/items", client);
            learner.endpointOf("shop", "GET", "/orders/1/items", client);
        }
        assertThat(learner.endpointOf("shop", "GET", "/orders/1/items", EndpointLearner.NOBODY)
                        .label())
                .startsWith("shop GET #");
        assertThat(learner.endpointOf("shop", "GET", "/orders/1/items", 99).label())
                .isEqualTo("shop GET /orders/*/items");
        assertThat(get("/orders/opensesame").label()).startsWith("shop GET #");
    }

    private Endpoint get(String path) {
        return learner.endpointOf("shop", "GET", path, 1);
    }

    private String word() {
        return random.ints(8, 'a', 'z' + 1).mapToObj(Character::toString).collect(Collectors.joining());
    }
}

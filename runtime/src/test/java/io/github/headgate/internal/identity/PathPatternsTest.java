package io.github.headgate.internal.identity;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.admission.ConditionMatch;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PathPatternsTest {

    @ParameterizedTest
    @CsvSource({
        "/api/**, /api/**, EVERY_READING", "/api/**, /api, EVERY_READING", "/api/{*rest}, /api/v1/{id}, EVERY_READING",
        "/*/x, /{tenant}/x/, EVERY_READING", "/api/**, /**, SOME_READINGS", "/api/*, /api/**, SOME_READINGS",
        "/t/blue/**, /t/{tenant}/**, SOME_READINGS", "/**/x, /api/x, SOME_READINGS", "/api/**, /hello, NO_READING",
        "/api, /api/x, NO_READING", "/*/x, /a/y, NO_READING"
    })
    void aPatternMatchesAllSomeOrNoneOfARoutesPaths(String pattern, String route, ConditionMatch expected) {
        assertThat(PathPatterns.overlap(pattern, route)).isEqualTo(expected);
    }
}

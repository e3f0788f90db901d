package io.github.headgate.core.internal.table;

import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.perHour;
import static io.github.headgate.core.rate.Rules.perMinute;
import static io.github.headgate.core.rate.Rules.perSecond;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.admission.TestRequest;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.policy.Window;
import io.github.headgate.core.rate.RateFleet;
import io.github.headgate.core.rate.StoreUnderTest;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** No sequence of quota changes forgives what was spent, and none locks a client out. Both stores promise it. */
public abstract class QuotaChangeContract {

    private static final Duration MONTH = Duration.ofDays(30);

    private RateFleet fleet;

    /** A store with no keys in it. */
    protected abstract StoreUnderTest newStore();

    @BeforeEach
    protected void startStore() {
        fleet = new RateFleet(newStore(), 1);
    }

    @Test
    protected void g2ALowerQuotaAndBackForgivesNothing() {
        assertThat(passesUnder(perHour(100))).isEqualTo(100);
        assertThat(passesUnder(perHour(10))).isZero();
        assertThat(passesUnder(perHour(100))).isZero();
        assertThat(waitNow()).isCloseTo(Duration.ofSeconds(36), Duration.ofMillis(1));
    }

    @Test
    protected void g2AFasterQuotaDrainsOnlyWhileItIsInForce() {
        passesUnder(perHour(100));
        assertThat(passesUnder(perSecond(10))).isZero();
        assertThat(passesUnder(perHour(100))).isZero();
        fleet.advance(Duration.ofSeconds(73));
        assertThat(passes()).isEqualTo(2);

        assertThat(passesUnder(perSecond(10))).isZero();
        fleet.advance(Duration.ofSeconds(10));
        assertThat(passes()).isEqualTo(10);
    }

    @Test
    protected void g2WhatWasSpentDrainsAsFastAsItWouldHave() {
        passesUnder(perHour(100));

        assertThat(passesUnder(new Window(10, MONTH))).isZero();
        assertThat(waitNow()).isCloseTo(Duration.ofSeconds(91 * 36), Duration.ofMillis(1));
        assertThat(passesUnder(new Window(5, MONTH))).isZero();
        assertThat(waitNow()).isCloseTo(Duration.ofSeconds(96 * 36), Duration.ofMillis(1));

        fleet.advance(Duration.ofHours(1));
        assertThat(passes()).isEqualTo(5);
        assertThat(waitNow()).isCloseTo(Duration.ofDays(6), Duration.ofMillis(1));
    }

    @Test
    protected void g2ARemovedWindowRemembersUntilItHasDrained() {
        assertThat(passesUnder(perMinute(30), perHour(20))).isEqualTo(20);
        assertThat(passesUnder(perMinute(30))).isEqualTo(10);
        fleet.advance(Duration.ofSeconds(361));
        assertThat(passes()).isEqualTo(30);
        fleet.advance(Duration.ofMinutes(1));

        assertThat(passesUnder(perMinute(30), perHour(20))).isEqualTo(2);
    }

    @Test
    protected void g2RandomChangesAdmitTheLargestBurstOnceAndDrainInTime() {
        for (int seed = 0; seed < 20; seed++) {
            fleet = new RateFleet(newStore(), 1);
            Random random = new Random(seed);
            int largest = 0;
            int passed = 0;
            Duration drained = Duration.ZERO;
            for (int change = 0; change < 8; change++) {
                Window window = new Window(
                        1 + random.nextInt(50), Duration.ofMinutes(1L << random.nextInt(12)), 1 + random.nextInt(40));
                int more = passesUnder(window);
                passed += more;
                largest = Math.max(largest, (int) window.burst());
                drained = drained.plus(window.per().multipliedBy(more).dividedBy(window.requests()));
                assertThat(passed).as("seed %d", seed).isEqualTo(largest);
            }
            Window slowest = new Window(7, Duration.ofDays(700));
            fleet.load(byIp("p", slowest));
            fleet.advance(drained.plusMillis(1));

            assertThat(passes()).as("seed %d", seed).isEqualTo(7);
        }
    }

    private int passesUnder(Window... windows) {
        fleet.load(byIp("p", windows));
        return passes();
    }

    private int passes() {
        return (int) IntStream.range(0, 120).filter(i -> decide().isAdmitted()).count();
    }

    private Duration waitNow() {
        return Duration.ofNanos(decide().findings().rate().resetNanos());
    }

    private Ticket decide() {
        return fleet.decide(List.of("p"), TestRequest.from("192.0.2.1"));
    }
}

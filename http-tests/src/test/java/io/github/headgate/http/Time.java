package io.github.headgate.http;

import io.github.headgate.core.policy.Ticker;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The gateway's two clocks, which move only when a test moves them. */
@Configuration(proxyBeanMethods = false)
public class Time {

    static final Instant START = Instant.parse("2030-01-01T00:00:00.250Z");
    private static final AtomicLong NANOS = new AtomicLong();

    public static void pass(Duration time) {
        NANOS.addAndGet(time.toNanos());
    }

    @Bean
    Ticker ticker() {
        return NANOS::get;
    }

    @Bean
    Clock clock() {
        return Clock.fixed(START, ZoneOffset.UTC);
    }
}

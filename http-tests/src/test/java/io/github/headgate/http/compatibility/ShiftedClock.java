package io.github.headgate.http.compatibility;

import io.github.headgate.testing.ManualClock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.DateTimeException;
import java.util.concurrent.TimeUnit;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import reactor.core.scheduler.Schedulers;

/** Gives a gateway in another process a calendar that a test moves, by writing an instant into a file. */
@Configuration(proxyBeanMethods = false)
class ShiftedClock {

    static final String FILE = "test.clock-file";

    @Bean
    Clock clock() {
        ManualClock clock = new ManualClock();
        Runnable follow = () -> {
            try {
                clock.set(Files.readString(Path.of(System.getProperty(FILE))));
            } catch (IOException | DateTimeException beingWritten) {
                // It is read again in a moment.
            }
        };
        follow.run();
        Schedulers.boundedElastic().schedulePeriodically(follow, 0, 50, TimeUnit.MILLISECONDS);
        return clock;
    }
}

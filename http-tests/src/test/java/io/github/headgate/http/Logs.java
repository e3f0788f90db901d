package io.github.headgate.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.LoggerFactory;

/** What Headgate logs from now on. Starting a gateway resets the logging, so open this afterwards. */
public final class Logs extends AppenderBase<ILoggingEvent> implements AutoCloseable {

    private final Logger logger = (Logger) LoggerFactory.getLogger("io.github.headgate");
    private final List<String> lines = new CopyOnWriteArrayList<>();

    public Logs() {
        start();
        logger.addAppender(this);
    }

    @Override
    protected void append(ILoggingEvent event) {
        lines.add(event.getFormattedMessage());
    }

    public List<String> with(String text) {
        return lines.stream().filter(line -> line.contains(text)).toList();
    }

    public void awaitLine(String text) {
        await().untilAsserted(() -> assertThat(lines).anyMatch(line -> line.contains(text)));
    }

    @Override
    public void close() {
        logger.detachAppender(this);
    }
}

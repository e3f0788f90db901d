package io.github.headgate.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.LoggerFactory;

/** What Headgate logs from now on. Starting a gateway resets the logging, so open this afterwards. */
public final class Logs extends AppenderBase<ILoggingEvent> implements AutoCloseable {

    private final Logger logger;
    private final Level levelBefore;
    private final List<String> lines = new CopyOnWriteArrayList<>();
    private final List<String> errors = new CopyOnWriteArrayList<>();

    public Logs() {
        this("io.github.headgate", null);
    }

    /** Another logger's lines, from this level up and kept off the console. With no level, nothing is changed. */
    public Logs(String name, Level level) {
        logger = (Logger) LoggerFactory.getLogger(name);
        levelBefore = logger.getLevel();
        if (level != null) {
            logger.setAdditive(false);
            logger.setLevel(level);
        }
        start();
        logger.addAppender(this);
    }

    /** What Spring, Reactor and all others log too. */
    public static Logs ofAll() {
        return new Logs(Logger.ROOT_LOGGER_NAME, null);
    }

    @Override
    protected void append(ILoggingEvent event) {
        lines.add(event.getFormattedMessage());
        if (event.getLevel().isGreaterOrEqual(Level.ERROR)) {
            errors.add(event.getLoggerName() + ": " + event.getFormattedMessage());
        }
    }

    public List<String> errors() {
        return List.copyOf(errors);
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
        logger.setLevel(levelBefore);
        logger.setAdditive(true);
    }
}

package io.github.headgate.internal.usage;

import io.github.headgate.core.internal.admission.EngineState;
import io.github.headgate.core.internal.usage.Notes;
import io.github.headgate.internal.settings.Settings;
import io.github.headgate.internal.settings.UsageOptions;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Runs the usage events: it keeps the {@link Outbox} saved, and has it sent at each {@code usage.events.every}. */
public final class UsageEvents {

    private static final Log LOG = LogFactory.getLog("io.github.headgate");
    private static final Duration LONGEST_ROUND = Duration.ofHours(1);
    private static final Duration LAST_ROUND = Duration.ofSeconds(3);

    /** How many events wait, and why the receiver has not taken the latest, which is null if it has. */
    public record Status(long waiting, @Nullable String problem) {}

    final Outbox outbox;
    private final Clock clock;
    private volatile @Nullable EventSender sender;
    private volatile UsageOptions.@Nullable Events receiver;
    private long sentAt = System.nanoTime();

    UsageEvents(String process, Clock clock) {
        this.outbox = new Outbox(process, Outbox.BOUND);
        this.clock = clock;
    }

    /** It may fail, and changes nothing that runs. */
    public void prepare(Supplier<Function<Map<String, Object>, byte[]>> json) {
        if (sender == null) {
            sender = new EventSender(outbox, json.get());
        }
    }

    /** Events that wait when the receiver is removed stay in the store, until there is one again. */
    void follow(Settings settings, EngineState state) {
        receiver = settings.usage().events();
        outbox.setSource(settings.redis().keyPrefix());
        state.billTo(receiver == null ? null : outbox);
    }

    /** Null with no receiver. */
    public @Nullable Status status() {
        EventSender running = sender;
        return running == null || receiver == null ? null : new Status(outbox.size(), running.problem());
    }

    void saveTo(@Nullable OpenStore home) {
        if (home != null && sender != null && home.sessions().isBeating()) {
            outbox.saveTo(home, clock.instant().getEpochSecond());
        }
    }

    /** Only one thread may call it. */
    void sendIfDue(Collection<OpenStore> stores) {
        UsageOptions.Events current = receiver;
        if (current == null || System.nanoTime() - sentAt < current.every().toNanos()) {
            return;
        }
        sentAt = System.nanoTime();
        for (OpenStore store : stores) {
            try {
                outbox.adoptFrom(store);
            } catch (RuntimeException away) {
                LOG.debug("The stored usage events could not be read", away);
            }
        }
        send(LONGEST_ROUND);
    }

    private void send(Duration longest) {
        UsageOptions.Events current = receiver;
        EventSender running = sender;
        if (current == null || running == null) {
            return;
        }
        String before = running.problem();
        try {
            running.sendAll(current, longest);
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
        if (running.problem() != null && before == null) {
            LOG.warn("The receiver of usage events does not take them (" + running.problem()
                    + "). They wait, and are sent again.");
        } else if (running.problem() == null && before != null) {
            LOG.info("The receiver of usage events takes them again");
        }
    }

    /** Sends what it can, and leaves the rest in its store, or else in the file, or else in the log. */
    void close(@Nullable OpenStore home, Supplier<Notes> file) {
        EventSender running = sender;
        if (running == null) {
            return;
        }
        send(LAST_ROUND);
        try {
            saveTo(home);
        } catch (RuntimeException away) {
            LOG.debug("The usage events could not be saved in their store", away);
        }
        List<UsageEvent> left = outbox.unsaved();
        try {
            if (!left.isEmpty()) {
                Outbox.leaveIn(file.get(), left);
            }
        } catch (RuntimeException noDisk) {
            LOG.error("These usage events could be neither sent nor saved. Post them to the receiver:\n"
                    + running.toJson(left));
        }
    }
}

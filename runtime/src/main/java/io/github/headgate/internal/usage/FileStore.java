package io.github.headgate.internal.usage;

import io.github.headgate.core.internal.override.OperatorOverride;
import io.github.headgate.core.internal.override.OverrideTable;
import io.github.headgate.core.internal.usage.LastingUsage;
import io.github.headgate.internal.fleet.OverrideReplica;
import io.github.headgate.internal.fleet.StoredAnswers;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What an instance without Redis keeps in the usage file besides counts: bans, boosts and the directory's answers. The
 * file is created when there is something to keep, and a failure shows in {@link #health}. Its methods block.
 */
public final class FileStore implements StoredAnswers {

    private final String application;
    private final Clock clock;

    private volatile @Nullable UsageFile file;
    private volatile @Nullable OverrideReplica overrides;
    private volatile @Nullable String overridesProblem;
    private volatile @Nullable String answersProblem;

    FileStore(String application, Clock clock) {
        this.application = application;
        this.clock = clock;
    }

    /** The file that is in use, or else one at this path. */
    UsageFile fileFor(Path wanted) {
        UsageFile current = file;
        return current != null && (current.isOpen() || current.isAt(wanted)) ? current : new UsageFile(wanted);
    }

    /** Loads the file's bans and boosts into the table, if the file exists. */
    synchronized void use(UsageFile chosen, OverrideTable table) {
        UsageFile before = file;
        if (chosen.equals(before)) {
            return;
        }
        file = chosen;
        OverrideReplica replica = Objects.requireNonNullElseGet(overrides, () -> OverrideReplica.ofOneInstance(table));
        overrides = replica;
        if (before != null) {
            before.close();
            replica.startOver();
        }
        refresh();
    }

    /** Saves a ban, a boost or its end. If that fails it says why, and the save is repeated until it works. */
    public synchronized @Nullable String keep(OperatorOverride override) {
        Objects.requireNonNull(overrides).add(override);
        refresh();
        return overridesProblem;
    }

    /** Fetches the overrides that another process has written, and saves those that wait. */
    public synchronized void refresh() {
        UsageFile current = file;
        OverrideReplica replica = overrides;
        if (current == null || replica == null) {
            return;
        }
        try {
            if (replica.hasUnshared() || current.exists()) {
                replica.exchange(new OverrideLog(current, application, clock));
            }
            overridesProblem = null;
        } catch (RuntimeException failure) {
            overridesProblem = String.valueOf(failure.getMessage());
        }
    }

    @Override
    public void write(Map<String, String> answers) {
        try {
            answers().write(answers);
            answersProblem = null;
        } catch (RuntimeException failure) {
            answersProblem = String.valueOf(failure.getMessage());
            throw failure;
        }
    }

    @Override
    public List<String> read(List<String> ids) {
        return answers().read(ids);
    }

    private FileAnswers answers() {
        return new FileAnswers(Objects.requireNonNull(file), clock);
    }

    /** Null until the file is needed. */
    LastingUsage.@Nullable Health health() {
        String problem = overridesProblem != null ? overridesProblem : answersProblem;
        return problem == null && !isOpen() ? null : new LastingUsage.Health(0, problem);
    }

    private boolean isOpen() {
        UsageFile current = file;
        return current != null && current.isOpen();
    }

    void prune() {
        if (isOpen()) {
            Objects.requireNonNull(overrides).prune();
            new OverrideLog(Objects.requireNonNull(file), application, clock).prune();
            answers().prune(MOST);
        }
    }

    /** Tells whether every override is saved. */
    synchronized boolean close() {
        OverrideReplica replica = overrides;
        if (replica == null) {
            return true;
        }
        if (replica.hasUnshared()) {
            refresh();
        }
        Objects.requireNonNull(file).close();
        return !replica.hasUnshared();
    }
}

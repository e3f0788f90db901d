package io.github.headgate.autoconfigure;

import io.github.headgate.core.internal.policy.Attachments;
import io.github.headgate.internal.binding.InvalidConfigurationException;
import io.github.headgate.internal.generation.Generations;
import io.github.headgate.internal.reload.ConfigurationFiles;
import io.github.headgate.internal.reload.FileStamps;
import io.github.headgate.internal.reload.RefusedFileException;
import io.github.headgate.internal.settings.Settings;
import io.github.headgate.internal.settings.SettingsReader;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Compiles a new generation on each refresh, and when an edited file changes the settings. After a mistake the old one
 * keeps running, and the reason is logged.
 */
final class ConfigurationReloader {

    private static final Log LOG = LogFactory.getLog(ConfigurationReloader.class);

    private final PropertiesLoader source;
    private final ConfigurationFiles files;
    private final FileStamps stamps;
    private final Generations generations;
    private final RouteAudit audit;
    private final Settings atStart;
    private boolean filesAreKnown;

    ConfigurationReloader(
            PropertiesLoader source,
            ConfigurationFiles files,
            FileStamps stamps,
            Generations generations,
            RouteAudit audit) {
        this.source = source;
        this.files = files;
        this.stamps = stamps;
        this.generations = generations;
        this.audit = audit;
        this.atStart = generations.current().settings();
    }

    /** It reads the files itself, because Spring Cloud's copy keeps a document that is gone, and may be from before an edit. */
    synchronized void onRefresh(Set<String> changed) {
        filesAreKnown = true;
        try {
            ConfigurationFiles.Reading reading = files.read();
            reading.checkForRefresh();
            run(settingsOf(reading));
            reading.accept();
        } catch (RuntimeException e) {
            refuse(e);
            return;
        }
        // Changed routes are audited once the gateway has built them. Until then, new ones would seem unknown.
        if (changed.stream()
                .noneMatch(key -> key.matches("spring\\.cloud\\.gateway\\.server\\.web(flux|mvc)\\.routes.*"))) {
            audit.runSoon();
        }
    }

    /** Applies an edit, if there is one and the files have been still since. It blocks. */
    synchronized void lookAtFiles() {
        if (!filesAreKnown) {
            findFiles();
        }
        if (!stamps.haveSettled()) {
            return;
        }
        try {
            ConfigurationFiles.Reading reading = files.read();
            Settings running = generations.current().settings();
            Settings fresh = settingsOf(reading);
            reading.checkForEdit(endsAllLimits(running, fresh));
            if (!stamps.areAsLastSeen()) {
                stamps.markUnread(); // A file was written during the reading, or has only now been imported.
                return;
            }
            if (fresh.equals(running)) {
                generations.reloadFailed(null);
            } else {
                run(fresh);
                audit.runSoon();
            }
            reading.accept();
        } catch (RuntimeException e) {
            refuse(e);
        }
    }

    /** Start-up takes a while, and a file may have changed since Boot read it. */
    private void findFiles() {
        filesAreKnown = true;
        try {
            if (files.read().differs()) {
                stamps.markUnread();
            }
        } catch (RuntimeException reportedOnceStill) {
            stamps.markUnread();
        }
    }

    private Settings settingsOf(ConfigurationFiles.Reading reading) {
        Settings fresh = source.read(reading.environment());
        warnIf(!SettingsReader.isOn(reading.environment(), "enabled", true), "enabled");
        warnIf(fresh.filterOrder() != atStart.filterOrder(), "filter-order");
        warnIf(
                fresh.migrateRequestRateLimiter() != atStart.migrateRequestRateLimiter(),
                "migrate-request-rate-limiter");
        return fresh;
    }

    private static void warnIf(boolean changed, String property) {
        if (changed) {
            LOG.warn("The change to headgate." + property + " takes effect at the next restart");
        }
    }

    private static boolean endsAllLimits(Settings running, Settings fresh) {
        return (hasPolicies(running) && !hasPolicies(fresh)) || (attachesAny(running) && !attachesAny(fresh));
    }

    private static boolean hasPolicies(Settings settings) {
        return !settings.policySet().policies().isEmpty();
    }

    private static boolean attachesAny(Settings settings) {
        Attachments at = settings.policySet().attachments();
        return !at.global().isEmpty()
                || !Stream.of(at.listeners(), at.services(), at.routes(), at.consumers())
                        .flatMap(level -> level.values().stream())
                        .allMatch(List::isEmpty);
    }

    private void run(Settings settings) {
        generations.reload(settings);
        LOG.info("Headgate now runs generation " + generations.current().number());
    }

    private void refuse(RuntimeException e) {
        String reason = e instanceof InvalidConfigurationException || e instanceof RefusedFileException
                ? String.valueOf(e.getMessage())
                : e.toString();
        generations.reloadFailed(reason);
        LOG.error("Headgate keeps running generation " + generations.current().number()
                + ", because the new configuration is refused. " + reason);
    }
}

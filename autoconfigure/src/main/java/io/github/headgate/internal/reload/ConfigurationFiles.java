package io.github.headgate.internal.reload;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MutablePropertySources;

/** Reads the application's configuration files again, and compares them with those in force. For one thread at a time. */
public final class ConfigurationFiles {

    private final ConfigurableApplicationContext context;
    private final FileStamps stamps;
    private @Nullable Map<Path, HeadgatePart> inForce;

    /** The files of the last edit, if it was refused as cut off. A refresh must not let them in after all. */
    private @Nullable CutOff cutOff;

    private record CutOff(Map<Path, HeadgatePart> parts, String reason) {}

    public ConfigurationFiles(ConfigurableApplicationContext context, FileStamps stamps) {
        this.context = context;
        this.stamps = stamps;
    }

    /** Throws a {@link RefusedFileException} if a file is malformed, or missing and not optional. */
    public Reading read() {
        stamps.markRead();
        Set<Path> lookedFor = new HashSet<>();
        List<Document> fresh = new ConfigDataReader(context.getClassLoader(), file -> {
                    lookedFor.add(file);
                    stamps.watch(file);
                })
                .read(context.getEnvironment());
        byFile(fresh).keySet().forEach(stamps::watch); // Config trees, and what a wildcard has matched.

        List<Document> loaded = context.getEnvironment().getPropertySources().stream()
                .filter(source -> !ConfigurationPropertySources.isAttachedConfigurationPropertySource(source))
                .map(Document::new)
                .toList();
        Set<String> wrapped =
                loaded.stream().filter(Document::isWrapped).map(Document::name).collect(Collectors.toSet());
        fresh = fresh.stream().filter(each -> !wrapped.contains(each.name())).toList();
        if (inForce == null) {
            inForce = partsOf(loaded);
        }
        lookedFor.removeAll(byFile(fresh).keySet());
        return new Reading(merge(loaded, fresh), inForce, partsOf(fresh), lookedFor);
    }

    private boolean isFollowed(Document document) {
        Path file = document.file();
        return file != null && stamps.isWatched(file);
    }

    private static Map<Path, List<Document>> byFile(List<Document> documents) {
        Map<Path, List<Document>> files = new HashMap<>();
        for (Document document : documents) {
            Path file = document.file();
            if (file != null) {
                files.computeIfAbsent(file, first -> new ArrayList<>()).add(document);
            }
        }
        return files;
    }

    private Map<Path, HeadgatePart> partsOf(List<Document> documents) {
        Map<Path, HeadgatePart> parts = new HashMap<>();
        byFile(documents).forEach((file, itsDocuments) -> {
            HeadgatePart part = stamps.isWatched(file) ? HeadgatePart.of(itsDocuments) : null;
            if (part != null) {
                parts.put(file, part);
            }
        });
        return parts;
    }

    /** Each fresh document takes the place of its old self. A new one goes ahead of the next that has a place. */
    private ConfigurableEnvironment merge(List<Document> loaded, List<Document> fresh) {
        ConfigurableEnvironment merged = new AbstractEnvironment() {};
        merged.setConversionService(context.getEnvironment().getConversionService());
        MutablePropertySources sources = merged.getPropertySources();
        List<String> names = fresh.stream().map(Document::name).toList();
        int placed = 0;
        for (Document old : loaded) {
            int ahead = old.name().equals("defaultProperties") ? names.size() : names.indexOf(old.name()) + 1;
            for (; placed < ahead; placed++) {
                place(fresh.get(placed), sources);
            }
            sources.addLast(isFollowed(old) ? old.springsPart() : old.source());
        }
        fresh.subList(placed, fresh.size()).forEach(document -> place(document, sources));
        ConfigurationPropertySources.attach(merged);
        return merged;
    }

    private void place(Document fresh, MutablePropertySources sources) {
        if (isFollowed(fresh)) {
            sources.addLast(fresh.otherPart());
        }
    }

    /** The files as they were at one moment. */
    public final class Reading {
        private final ConfigurableEnvironment environment;
        private final Map<Path, HeadgatePart> before;
        private final Map<Path, HeadgatePart> parts;
        private final Set<Path> emptyOrMissing;

        private Reading(
                ConfigurableEnvironment environment,
                Map<Path, HeadgatePart> before,
                Map<Path, HeadgatePart> parts,
                Set<Path> emptyOrMissing) {
            this.environment = environment;
            this.before = before;
            this.parts = parts;
            this.emptyOrMissing = emptyOrMissing;
        }

        /** The application's environment, with what the files say now. */
        public ConfigurableEnvironment environment() {
            return environment;
        }

        public boolean differs() {
            return !parts.equals(before);
        }

        /** Throws a {@link RefusedFileException} if a file that had settings has nothing at all, or is known to be cut off. */
        public void checkForRefresh() {
            for (Path file : before.keySet()) {
                if (emptyOrMissing.contains(file)) {
                    throw new RefusedFileException("The file " + file + " is empty or missing. To drop its settings,"
                            + " leave headgate.global-policies: [] in it.");
                }
            }
            if (cutOff != null && cutOff.parts.equals(parts)) {
                throw new RefusedFileException(cutOff.reason);
            }
        }

        /**
         * Stricter, because nobody has said that the files are ready.
         *
         * @throws RefusedFileException if they look cut off, or need a refresh
         */
        public void checkForEdit(boolean endsAllLimits) {
            checkForRefresh();
            for (Path file : before.keySet()) {
                if (!parts.containsKey(file)) {
                    throw asCutOff("The headgate part of " + file + " is gone, as if a file were cut"
                            + " off. If that is meant, leave headgate.global-policies: [] in it, or restart.");
                }
            }
            if (endsAllLimits && parts.values().stream().noneMatch(HeadgatePart::saysNoPolicies)) {
                throw asCutOff("No policy would be attached any more, as if a file were cut off."
                        + " If that is meant, write headgate.global-policies: [].");
            }
            if (!encryptedIn(parts).equals(encryptedIn(before))) {
                throw new RefusedFileException("A {cipher} value has changed, which takes a refresh or a restart.");
            }
        }

        private RefusedFileException asCutOff(String reason) {
            cutOff = new CutOff(parts, reason);
            return new RefusedFileException(reason);
        }

        private static Set<String> encryptedIn(Map<Path, HeadgatePart> parts) {
            return parts.values().stream()
                    .flatMap(part -> part.encrypted().stream())
                    .collect(Collectors.toSet());
        }

        /** Later readings are compared with this one. */
        public void accept() {
            inForce = parts;
            cutOff = null;
        }
    }
}

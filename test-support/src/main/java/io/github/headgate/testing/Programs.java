package io.github.headgate.testing;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/** Finds and runs the programs that some tests need. */
public final class Programs {

    /** With this system property, a missing program fails a test instead of skipping it. */
    public static final String REQUIRED = "tests.require-programs";

    private Programs() {}

    public static Optional<Path> find(String name) {
        return Stream.concat(Stream.of(System.getenv("PATH").split(File.pathSeparator)), Stream.of("/usr/sbin"))
                .map(directory -> Path.of(directory).resolve(name))
                .filter(Files::isExecutable)
                .findFirst();
    }

    /** Skips the calling test, and says so, unless the program is installed. */
    public static Path need(String name) {
        return find(name).orElseThrow(() -> missing(name));
    }

    /** What skips the calling test, or fails it if programs are required. */
    static RuntimeException missing(String name) {
        if (Boolean.getBoolean(REQUIRED)) {
            return new IllegalStateException(name + " is not installed");
        }
        System.out.println("SKIPPED: tests that need " + name + ", which is not installed");
        return new TestAbortedException(name + " is not installed");
    }

    /** This JVM's class path, without the jars in whose names the pattern is found. */
    public static String classPathWithout(String pattern) {
        Pattern absent = Pattern.compile(pattern);
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(jar -> !absent.matcher(new File(jar).getName()).find())
                .collect(Collectors.joining(File.pathSeparator));
    }

    /** A Java that has virtual threads, where Debian puts its JDKs. */
    public static Optional<String> java21() {
        return Stream.ofNullable(new File("/usr/lib/jvm").listFiles())
                .flatMap(Stream::of)
                .filter(home -> home.getName().matches("(java-1\\.|\\D*)(2[1-9]|[3-9]\\d)\\b.*"))
                .map(home -> home + "/bin/java")
                .findFirst();
    }

    /** Runs a command to its end, and returns all that it printed. */
    public static String run(List<String> command) {
        try {
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            process.onExit().join();
            return output.strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Starts a server that logs to a file, and that ends with this JVM at the latest. */
    public static Process start(List<String> command, Path log) {
        try {
            Process process = new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
            Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
            return process;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static void until(String what, BooleanSupplier holds) {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(90);
        while (!holds.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0) {
                throw new IllegalStateException("Gave up waiting until " + what);
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(25));
        }
    }

    /** A new file in a new directory under the module's {@code target}. */
    public static Path scratchFile(String name, String content) {
        try {
            Path directory = Files.createTempDirectory(Files.createDirectories(Path.of("target", "scratch")), null);
            return Files.writeString(directory.resolve(name), content).toAbsolutePath();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

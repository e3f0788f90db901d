package io.github.headgate.cli;

import io.github.headgate.cli.internal.io.Progress;
import io.github.headgate.cli.internal.io.UnusableInputException;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.internal.binding.InvalidConfigurationException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The entry point. Results go to standard output, and messages and progress to standard error. */
@Command(
        name = "headgate",
        scope = CommandLine.ScopeType.INHERIT,
        mixinStandardHelpOptions = true,
        versionProvider = HeadgateCommand.Version.class,
        description = "Checks a gateway's Headgate configuration, and tries it on access logs.",
        footer = "%nExit status: 0 fine, 1 findings, 2 bad use or unreadable input.")
public final class HeadgateCommand {

    static final int FINE = 0;
    static final int FINDINGS = 1;
    static final int UNUSABLE = 2;

    private HeadgateCommand() {}

    public static void main(String[] args) {
        // Without this, an error would end with 1, or leave one thread waiting for another that has died.
        Runtime runtime = Runtime.getRuntime();
        PrintWriter err = utf8(System.err);
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            try {
                report(error, err);
            } finally {
                runtime.halt(UNUSABLE);
            }
        });
        runtime.exit(run(System.in, utf8(System.out), err, Ticker.system(), args));
    }

    private static PrintWriter utf8(OutputStream stream) {
        return new PrintWriter(stream, true, StandardCharsets.UTF_8);
    }

    /** Returns the exit status. */
    static int run(InputStream in, PrintWriter out, PrintWriter err, Ticker ticker, String... args) {
        Terminal terminal = new Terminal(in, out, err, new Progress(err, ticker));
        return new CommandLine(new HeadgateCommand())
                .addSubcommand(new CheckCommand(terminal))
                .addSubcommand(new ReplayCommand(terminal))
                .addSubcommand(new SuggestCommand(terminal))
                .setOut(out)
                .setErr(err)
                .setExpandAtFiles(false)
                .setExecutionExceptionHandler((failure, command, parsed) -> report(failure, err))
                .execute(args);
    }

    /** A fault of the program must not end with 1, which a script would take for a finding. */
    private static int report(Throwable failure, PrintWriter err) {
        if (failure instanceof InvalidConfigurationException || failure instanceof UnusableInputException) {
            err.println(failure.getMessage());
        } else if (failure instanceof OutOfMemoryError || failure.getCause() instanceof OutOfMemoryError) {
            err.println("Java ran out of memory. Give it more, as in: java -Xmx1g -jar headgate.jar");
        } else {
            failure.printStackTrace(err);
        }
        return failure instanceof InvalidConfigurationException ? FINDINGS : UNUSABLE;
    }

    static final class Version implements CommandLine.IVersionProvider {

        @Override
        public String[] getVersion() {
            return new String[] {
                "headgate " + HeadgateCommand.class.getPackage().getImplementationVersion()
            };
        }
    }
}

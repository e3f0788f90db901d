package io.github.headgate.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import reactor.blockhound.BlockHound;

/** Fails a test during which Headgate's code blocked a thread that must not block. */
public final class BlockingCallCheck implements AfterEachCallback {

    private static final Queue<Throwable> FOUND = new ConcurrentLinkedQueue<>();

    static void watch() {
        BlockHound.install(builder -> builder.blockingMethodCallback(method -> {
            Throwable call = new AssertionError("Blocking call: " + method);
            if (isHeadgates(call.getStackTrace())) {
                FOUND.add(call);
            }
        }));
    }

    /** Whether Headgate made the call, rather than some later filter that a signal passed on to. */
    private static boolean isHeadgates(StackTraceElement[] stack) {
        return Stream.of(stack)
                .map(StackTraceElement::getClassName)
                .takeWhile(type -> !type.startsWith("reactor.core.publisher."))
                .anyMatch(
                        type -> type.startsWith("io.github.headgate.") && !type.startsWith("io.github.headgate.http."));
    }

    static List<Throwable> drain() {
        return Stream.generate(FOUND::poll).takeWhile(Objects::nonNull).toList();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        assertThat(drain().stream().findFirst().map(call -> call + " at " + List.of(call.getStackTrace())))
                .isEmpty();
    }
}

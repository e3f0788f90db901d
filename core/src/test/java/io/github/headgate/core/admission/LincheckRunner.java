package io.github.headgate.core.admission;

import static org.jetbrains.lincheck.datastructures.ManagedStrategyGuaranteeKt.forClasses;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jetbrains.kotlinx.lincheck.Actor;
import org.jetbrains.kotlinx.lincheck.execution.ExecutionScenario;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.StressOptions;
import org.jetbrains.lincheck.datastructures.Validate;

/**
 * Runs Lincheck, which switches threads at shared reads, writes and locks. It fails on a deadlock, and on answers that
 * no order of the same calls, one at a time, would give.
 */
final class LincheckRunner {

    /** Adds more interleavings, random scenarios on three threads, and runs on real threads. */
    private static final boolean LONG = Boolean.getBoolean("races.long");

    /** No switch inside these can change a decision: they are pure, confined to a thread, or only count. */
    private static final Pattern UNEVENTFUL = Pattern.compile(
            ".*\\.core\\.(policy\\..*|internal\\.policy\\..*|internal\\.table\\.(Gcra|KeyHasher|TopKeys|NamedKey|ReloadWindowMatching)|admission\\.TestRequest"
                    + "|internal\\.admission\\.(Planner|Plan|Counting|CallDescriber))"
                    + "|java\\.(time\\..*|util\\.(stream\\..*|HashMap|ArrayList|Arrays|TimSort|concurrent\\.atomic\\.LongAdder))");

    private static final Map<String, Boolean> IS_UNEVENTFUL = new ConcurrentHashMap<>();

    private LincheckRunner() {}

    /**
     * A scenario is {@code before > thread | thread > after}, each part a list of calls such as {@code own 0, sweep}.
     */
    static void check(Class<?> operations, String... scenarios) {
        ModelCheckingOptions model = new ModelCheckingOptions()
                .iterations(LONG ? 4 : 0)
                .invocationsPerIteration(LONG ? 200 : 50)
                .threads(3)
                .actorsBefore(1)
                .actorsPerThread(2)
                .actorsAfter(1)
                // No loop here waits for another thread, so a long one is not a livelock.
                .loopIterationsBeforeThreadSwitch(1000)
                .loopBound(5000)
                .addGuarantee(
                        forClasses(LincheckRunner::isUneventful).allMethods().ignore());
        Stream.of(scenarios).forEach(text -> model.addCustomScenario(scenario(operations, text)));
        model.check(operations);
        if (LONG) {
            new StressOptions()
                    .iterations(20)
                    .invocationsPerIteration(1000)
                    .actorsBefore(1)
                    .actorsPerThread(3)
                    .actorsAfter(1)
                    .check(operations);
        }
    }

    private static boolean isUneventful(String className) {
        return IS_UNEVENTFUL.computeIfAbsent(
                className, name -> UNEVENTFUL.matcher(name).matches());
    }

    private static ExecutionScenario scenario(Class<?> operations, String text) {
        String[] parts = text.split(">", -1);
        return new ExecutionScenario(
                calls(operations, parts[0]),
                Stream.of(parts[1].split("\\|"))
                        .map(thread -> calls(operations, thread))
                        .toList(),
                calls(operations, parts[2]),
                Stream.of(operations.getMethods())
                        .filter(method -> method.isAnnotationPresent(Validate.class))
                        .map(method -> new Actor(method, List.of()))
                        .findAny()
                        .orElse(null));
    }

    private static List<Actor> calls(Class<?> operations, String text) {
        return Stream.of(text.split(","))
                .filter(call -> !call.isBlank())
                .map(call -> call(operations, List.of(call.strip().split(" "))))
                .toList();
    }

    private static Actor call(Class<?> operations, List<String> words) {
        Method method = Stream.of(operations.getMethods())
                .filter(each -> each.getName().equals(words.get(0)))
                .findAny()
                .orElseThrow();
        return new Actor(method, words.stream().skip(1).map(Integer::valueOf).toList());
    }
}

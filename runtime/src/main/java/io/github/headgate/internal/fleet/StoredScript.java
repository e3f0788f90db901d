package io.github.headgate.internal.fleet;

import java.util.List;

/** Runs a script on its one key in Redis, or does the same in the usage file. It blocks, and throws if there is no answer. */
@FunctionalInterface
public interface StoredScript {
    List<String> run(List<String> arguments);
}

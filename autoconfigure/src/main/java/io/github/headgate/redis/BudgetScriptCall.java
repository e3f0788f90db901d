package io.github.headgate.redis;

import io.github.headgate.core.policy.RateRule;
import io.github.headgate.core.policy.Window;
import io.github.headgate.core.rate.RemoteStore;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;

/** Turns claims into calls of the budget script, and its replies into answers. */
record BudgetScriptCall(LuaScript script, RedisConnection connection, String namespace, String verb) {

    private static final int ARGUMENTS_PER_CLAIM = 5;

    /** The claims' positions, in groups that can each go in one call. */
    Collection<List<Integer>> groups(List<RemoteStore.Claim> claims) {
        Map<Integer, List<Integer>> bySlot = new HashMap<>();
        for (int i = 0; i < claims.size(); i++) {
            bySlot.computeIfAbsent(connection.slotOf(claims.get(i).key()), slot -> new ArrayList<>())
                    .add(i);
        }
        return bySlot.values();
    }

    /** The groups run concurrently. */
    CompletableFuture<List<RemoteStore.Answer>> send(List<RemoteStore.Claim> claims, Collection<List<Integer>> groups) {
        RemoteStore.Answer[] answers = new RemoteStore.Answer[claims.size()];
        List<CompletableFuture<Void>> calls = new ArrayList<>(groups.size());
        for (List<Integer> group : groups) {
            calls.add(send(claims, group, answers));
        }
        return CompletableFuture.allOf(calls.toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> List.of(answers));
    }

    private CompletableFuture<Void> send(
            List<RemoteStore.Claim> claims, List<Integer> group, RemoteStore.Answer[] answers) {
        String[] keys = new String[group.size()];
        String[] arguments = new String[1 + ARGUMENTS_PER_CLAIM * keys.length];
        arguments[0] = verb;
        for (int i = 0, at = 1; i < keys.length; i++) {
            RemoteStore.Claim claim = claims.get(group.get(i));
            keys[i] = namespace + claim.key();
            arguments[at++] = Double.toString(claim.amount());
            arguments[at++] = Double.toString(claim.lease());
            arguments[at++] = claim.dryRun() ? "1" : "0";
            arguments[at++] = Long.toString(claim.rule().cost());
            arguments[at++] = quotas(claim.rule());
        }
        return script.run(connection, keys, arguments)
                .thenAccept(reply -> {
                    for (int i = 0; i < keys.length; i++) {
                        answers[group.get(i)] = answer(reply.get(i));
                    }
                })
                .toCompletableFuture();
    }

    private static String quotas(RateRule rule) {
        StringJoiner quotas = new StringJoiner(" ");
        for (Window window : rule.windows()) {
            quotas.add(window.per().toNanos() + " " + window.requests() + " " + window.burst());
        }
        return quotas.toString();
    }

    private static RemoteStore.Answer answer(String line) {
        String[] words = line.split(" ", -1);
        List<Double> spent = new ArrayList<>(words.length - 2);
        for (int i = 2; i < words.length; i++) {
            spent.add(Double.valueOf(words[i]));
        }
        return new RemoteStore.Answer(spent, words[0].equals("1"), Double.parseDouble(words[1]));
    }
}

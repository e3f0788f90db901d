package io.github.headgate.redis;

import io.github.headgate.core.internal.remote.StoreExtensions;
import io.github.headgate.core.internal.table.Pricing;
import io.github.headgate.core.policy.RateRule;
import io.github.headgate.core.policy.Window;
import io.github.headgate.core.rate.RemoteStore;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;

/** Turns claims into a call of the budget script, and its reply into answers. */
record BudgetScript(LuaScript script, LongAdder calls) {

    /** One key of a call, and its terms as the script reads them. */
    record Entry(String key, String terms) {

        static Entry spend(String namespace, RemoteStore.Claim claim, StoreExtensions.Room room) {
            String mode = claim.dryRun() ? "dry" : "spend";
            return of(namespace + claim.key(), mode, claim.rule(), room, claim.lease(), text(claim.amount()));
        }

        static Entry adjust(String key, RateRule rule, double amount, double lease) {
            return of(key, "adjust", rule, plainRoom(rule), lease, text(amount));
        }

        static Entry adjust(String namespace, RemoteStore.Claim claim, Pricing pricing) {
            StoreExtensions.Room room =
                    new StoreExtensions.Room((double) claim.rule().cost(), 0, pricing);
            return of(namespace + claim.key(), "adjust", claim.rule(), room, 0, text(claim.amount()));
        }

        static Entry adjustEachWindow(String key, RateRule rule, List<Double> amounts) {
            return of(
                    key,
                    "adjust",
                    rule,
                    new StoreExtensions.Room((double) rule.cost(), 0, Pricing.PLAIN.withBoostUnknown()),
                    0,
                    amounts.stream().map(Entry::text).collect(Collectors.joining(",")));
        }

        static StoreExtensions.Room plainRoom(RateRule rule) {
            return new StoreExtensions.Room((double) rule.cost(), 0, Pricing.PLAIN);
        }

        private static Entry of(
                String key, String mode, RateRule rule, StoreExtensions.Room room, double lease, String amount) {
            StringBuilder terms = new StringBuilder(64).append(mode);
            terms.append(' ')
                    .append(text(room.requests()))
                    .append(' ')
                    .append(room.waitNanos())
                    .append(' ')
                    .append(text(lease));
            terms.append(' ').append(amount);
            terms.append(' ').append(text(room.pricing().reduction)).append(' ').append(text(room.pricing().boost));
            for (Window window : rule.windows()) {
                terms.append(' ').append(window.per().toNanos());
                terms.append(' ').append(window.requests()).append(' ').append(window.burst());
            }
            return new Entry(key, terms.toString());
        }

        /** Most amounts are whole, and a long is much cheaper to print. */
        private static String text(double amount) {
            long whole = (long) amount;
            return amount == (double) whole ? Long.toString(whole) : Double.toString(amount);
        }
    }

    /** One round trip, in which each request is decided by itself. The answers follow the entries. */
    CompletableFuture<List<RemoteStore.Answer>> run(RedisConnection connection, List<List<Entry>> requests) {
        List<Entry> entries = new ArrayList<>();
        StringBuilder sizes = new StringBuilder();
        for (List<Entry> request : requests) {
            entries.addAll(request);
            sizes.append(request.size()).append(' ');
        }
        String[] keys = new String[entries.size()];
        String[] arguments = new String[keys.length + 1];
        for (int i = 0; i < keys.length; i++) {
            keys[i] = entries.get(i).key();
            arguments[i] = entries.get(i).terms();
        }
        arguments[keys.length] = sizes.toString();
        calls.increment();
        return CompletableFuture.completedFuture(connection)
                .thenCompose(open -> script.run(open, keys, arguments))
                .thenApply(BudgetScript::answers);
    }

    private static List<RemoteStore.Answer> answers(List<String> reply) {
        List<RemoteStore.Answer> answers = new ArrayList<>(reply.size());
        for (String line : reply) {
            String[] words = line.split(" ", -1);
            List<Double> spent = new ArrayList<>(words.length - 2);
            for (int i = 2; i < words.length; i++) {
                spent.add(Double.valueOf(words[i]));
            }
            answers.add(new RemoteStore.Answer(spent, words[0].equals("1"), Double.parseDouble(words[1])));
        }
        return answers;
    }
}

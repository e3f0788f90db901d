package io.github.headgate.internal.redis;

import io.github.headgate.core.internal.policy.CalendarUnit;
import io.github.headgate.core.internal.shared.Operation;
import io.github.headgate.core.internal.usage.Adjustment;
import io.github.headgate.core.internal.usage.Credit;
import io.github.headgate.core.internal.usage.QuotaId;
import io.github.headgate.core.internal.usage.QuotaKey;
import io.github.headgate.core.internal.usage.QuotaTerms;
import io.github.headgate.core.internal.usage.UsageRow;
import io.github.headgate.internal.fleet.Words;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A call in doubt as a text, so that the next process can ask what became of it. That is the key and the number of its
 * lane, and then for each operation a budget's number of windows, {@code hold}, or the words of a count.
 */
final class LeftDoubt {

    private static final String HOLD = "hold";

    private LeftDoubt() {}

    static String textOf(Journal.Doubt doubt) {
        return Words.join(Stream.concat(
                        Stream.of(doubt.lane().key(), doubt.lane().number()),
                        doubt.operations().stream().map(LeftDoubt::textOf))
                .toArray());
    }

    private static String textOf(Operation operation) {
        if (operation instanceof Operation.OnUsage usage) {
            QuotaTerms terms = usage.terms();
            return Words.join(
                    terms.quota().name(),
                    terms.quota().per().label(),
                    terms.key().id(),
                    terms.key().anonymous(),
                    terms.calendar().zone(),
                    terms.limit());
        }
        return operation instanceof Operation.OnBudget budget
                ? Integer.toString(budget.terms().rule().windows().size())
                : HOLD;
    }

    /** What takes back the amounts that the call has added. It blocks, and the call can no longer take effect afterwards. */
    static List<Adjustment> undo(String text, RedisLink link) {
        List<String> words = Words.split(text);
        ScriptCall question = new ScriptCall(link);
        question.keepIn(words.get(0), Long.parseLong(words.get(1)));
        ScriptReply answers = new ScriptReply(link.retrying(
                        link.connectionOrThrow(), question::send, link.options().timeout())
                .join());
        List<Adjustment> refunds = new ArrayList<>();
        for (int i = 2; i < words.size() && !answers.isEmpty(); i++) {
            List<String> count = Words.split(words.get(i));
            if (answers.failure() != null) {
                continue;
            }
            if (words.get(i).equals(HOLD)) {
                answers.hold();
            } else if (count.size() == 1) {
                answers.budget(Integer.parseInt(count.get(0)));
            } else {
                Operation.OnUsage.Answer answer = answers.usage(ZoneId.of(count.get(4)));
                UsageRow row = new UsageRow(
                        new QuotaId(count.get(0), CalendarUnit.ofLabel(count.get(1))),
                        new QuotaKey(count.get(2), null, Boolean.parseBoolean(count.get(3))),
                        answer.usage().period(),
                        -answer.taken(),
                        Long.parseLong(count.get(5)),
                        0,
                        Credit.NONE);
                refunds.add(Adjustment.increment(row, words.get(0) + "/" + words.get(1) + "/" + i));
            }
        }
        refunds.removeIf(refund -> refund.row().used() == 0);
        return refunds;
    }
}

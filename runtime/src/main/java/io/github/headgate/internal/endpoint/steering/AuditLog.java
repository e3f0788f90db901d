package io.github.headgate.internal.endpoint.steering;

import io.github.headgate.internal.endpoint.history.ChangeLog;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Records who did what, in the log and among the recent changes. */
record AuditLog(ChangeLog changes) {

    /** Operators' log settings name it, so it stays the same wherever this class is. */
    private static final Log LOG = LogFactory.getLog("io.github.headgate.actuate.OperatorOverrides");

    /** {@code policy} is empty for an act on a client. Gives the sentence that it has recorded. */
    String record(String policy, String operator, String act, String reason) {
        String sentence = printable(operator + " " + act);
        LOG.warn((policy.isEmpty() ? "" : "Policy '" + policy + "': ")
                + sentence
                + (reason.isEmpty() ? "" : ". Reason: " + printable(reason)));
        changes.add(policy, sentence, printable(reason));
        return sentence;
    }

    /** The instance where it was done has logged it. */
    void recordFromAnotherInstance(String policy, String operator, String act, String reason) {
        changes.add(policy, printable(operator + " " + act + ", on another instance"), printable(reason));
    }

    private static String printable(String text) {
        return text.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", "?");
    }
}

package io.github.headgate.core.rate;

import java.util.ArrayList;
import java.util.List;

/** Terms whose gate always gives one answer, and remembers what it was told. */
final class RecordingTerms implements Terms {

    final List<List<String>> askedWith = new ArrayList<>();
    private final boolean open;

    RecordingTerms(boolean open) {
        this.open = open;
    }

    @Override
    public double factorFor(String policy) {
        return 1;
    }

    @Override
    public boolean openGate(List<String> wouldReject) {
        askedWith.add(wouldReject);
        return open;
    }
}

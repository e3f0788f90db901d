package io.github.headgate.core.admission;

import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.Priority;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The policies that apply to one request, most specific first, and whether each runs dry for it. */
public final class Selection {

    private final List<ActivePolicy> policies = new ArrayList<>();
    private final List<String> names = new ArrayList<>();
    private final BitSet dry = new BitSet();

    /** Keeps those whose conditions hold, less those that a live one of them replaces. */
    Selection(List<ActivePolicy> attached, Request request) {
        Set<String> replaced = Set.of();
        List<ActivePolicy> matching = new ArrayList<>(attached.size());
        for (ActivePolicy active : attached) {
            if (request.meetsConditionsOf(active.policy())) {
                matching.add(active);
                if (!active.policy().replaces().isEmpty() && !active.runsDry()) {
                    replaced = new HashSet<>(replaced);
                    replaced.addAll(active.policy().replaces());
                }
            }
        }
        for (ActivePolicy active : matching) {
            if (!replaced.contains(active.policy().name())) {
                dry.set(policies.size(), active.runsDry());
                policies.add(active);
                names.add(active.policy().name());
            }
        }
    }

    public int size() {
        return policies.size();
    }

    public Policy policy(int index) {
        return policies.get(index).policy();
    }

    /** Read once, so that an override that expires in the middle of a request does not change its mind. */
    public boolean runsDry(int index) {
        return dry.get(index);
    }

    /** Whether deciding may take a round trip to the shared store. */
    public boolean isShared() {
        for (int i = 0; i < size(); i++) {
            if (policy(i).isShared()) {
                return true;
            }
        }
        return false;
    }

    public boolean includes(String policy) {
        return names.contains(policy);
    }

    List<String> names() {
        return names;
    }

    Ledger ledger(int index) {
        return policies.get(index).ledger();
    }

    boolean runsDry(String policy) {
        return !dry.isEmpty() && dry.get(names.indexOf(policy));
    }

    /** That of the most specific live policy that states one. */
    Priority priority() {
        for (int i = 0; i < size(); i++) {
            Priority priority = policy(i).priority();
            if (priority != null && !runsDry(i)) {
                return priority;
            }
        }
        return Priority.NORMAL;
    }
}

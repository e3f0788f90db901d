package io.github.headgate.core.internal.admission;

/**
 * A policy as it applies to a request.
 *
 * @param dryRun read once, so that an override that expires in the middle of a request does not change its treatment
 * @param mayGrant whether it may lift another policy or raise the priority: it applies however the request is read,
 *     and is not written as a dry run. An operator's dry run keeps this, or it would put the policy's clients under
 *     stricter limits
 */
public record AppliedPolicy(ActivePolicy policy, boolean dryRun, boolean mayGrant) {

    public String name() {
        return policy.name();
    }
}

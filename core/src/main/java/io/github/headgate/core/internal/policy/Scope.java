package io.github.headgate.core.internal.policy;

/** Whether a policy has one factor or limiter in all, or one for each upstream service. */
public enum Scope {
    POLICY,
    SERVICE
}

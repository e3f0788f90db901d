package io.github.headgate.client;

import io.github.headgate.core.admission.Request;
import io.github.headgate.core.internal.pipeline.ConditionMatch;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.internal.identity.HttpRequestView;
import org.jspecify.annotations.Nullable;

/**
 * One request's answers to selectors and conditions. Used by one thread at a time.
 *
 * @deprecated Only the deprecated methods of {@link Clients} use it.
 */
@Deprecated
public final class ClientRequest implements Request {

    final HttpRequestView view;

    ClientRequest(HttpRequestView view) {
        this.view = view;
    }

    public String route() {
        return view.placement().route();
    }

    @Override
    public String service() {
        return view.placement().service();
    }

    @Override
    public String address() {
        return view.address();
    }

    @Override
    public @Nullable String valueOf(Selector selector) {
        return view.valueOf(selector);
    }

    @Override
    public boolean meetsConditionsOf(Policy policy) {
        return view.meetsConditionsOf(policy.name()) != ConditionMatch.NO_READING;
    }
}

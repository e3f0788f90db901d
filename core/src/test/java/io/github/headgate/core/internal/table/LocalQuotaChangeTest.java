package io.github.headgate.core.internal.table;

import io.github.headgate.core.rate.LocalStore;
import io.github.headgate.core.rate.StoreUnderTest;

class LocalQuotaChangeTest extends QuotaChangeContract {

    @Override
    protected StoreUnderTest newStore() {
        return new LocalStore();
    }
}

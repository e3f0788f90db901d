package io.github.headgate.core.rate;

class LocalEngineTest extends EngineContract {

    @Override
    protected StoreUnderTest newStore() {
        return new LocalStore();
    }
}

package io.github.headgate.core.rate;

class SharedEngineTest extends EngineContract {

    @Override
    protected StoreUnderTest newStore() {
        return new MemoryStore();
    }

    @Override
    protected int instances() {
        return 2;
    }

    @Override
    protected boolean knowsPrices() {
        return false;
    }
}

package io.github.headgate.core.rate;

class SharedEngineTest extends EngineContract {

    @Override
    protected StoreUnderTest newStore() {
        return new TwoInstances();
    }

    @Override
    protected boolean knowsPrices() {
        return false;
    }
}

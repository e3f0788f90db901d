package io.github.headgate.core.rate;

class LocalModelTest extends EngineModel {

    @Override
    protected StoreUnderTest newStore() {
        return new LocalStore();
    }
}

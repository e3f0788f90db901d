package io.github.headgate.core.internal.facade;

/** Apart from {@link Facade}, so that the public classes which extend it inherit no method. */
public final class Facades {

    private Facades() {}

    public static <T> T unwrap(Facade<T> facade) {
        return facade.target;
    }
}

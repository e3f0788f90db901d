package io.github.headgate.core.internal.facade;

/** A public class in front of an internal object, which {@link Facades#unwrap} hands to Headgate's other packages. */
public abstract class Facade<T> {

    final T target;

    protected Facade(T target) {
        this.target = target;
    }
}

package io.github.headgate.autoconfigure;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.util.Objects;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.FactoryBean;

/** A bean of a functional interface that Spring Boot 3 and 4 have in different packages, so that no class can name it. */
record MovedInterfaceBean<T>(Class<T> type, MethodHandle function) implements FactoryBean<T> {

    /** The interface, by the target's one public method of that name. */
    static <T> T implement(Class<T> type, Object target, String name) {
        try {
            return MethodHandleProxies.asInterfaceInstance(
                    type,
                    MethodHandles.publicLookup()
                            .unreflect(Objects.requireNonNull(
                                    BeanUtils.findMethodWithMinimalParameters(target.getClass(), name)))
                            .bindTo(target));
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public T getObject() {
        return MethodHandleProxies.asInterfaceInstance(type, function);
    }

    @Override
    public Class<?> getObjectType() {
        return type;
    }
}

package io.github.headgate.internal.lifecycle;

import io.github.headgate.internal.generation.Generations;
import io.github.headgate.internal.reload.RefusedFileException;
import java.lang.reflect.Modifier;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.cloud.context.refresh.ContextRefresher;

/**
 * Reports a refresh that fails before Headgate sees any property, as on a YAML syntax error. Spring Cloud publishes no
 * event then, so its refresher is wrapped.
 */
public final class RefreshFailureReporter implements BeanPostProcessor {

    private final Supplier<Generations> generations;

    public RefreshFailureReporter(Supplier<Generations> generations) {
        this.generations = generations;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (!(bean instanceof ContextRefresher)
                || Modifier.isFinal(bean.getClass().getModifiers())) {
            return bean;
        }
        ProxyFactory proxy = new ProxyFactory(bean);
        proxy.setProxyTargetClass(true);
        proxy.addAdvice((MethodInterceptor)
                call -> call.getMethod().getName().startsWith("refresh") ? watch(call) : call.proceed());
        return proxy.getProxy(bean.getClass().getClassLoader());
    }

    private @Nullable Object watch(MethodInvocation refresh) throws Throwable {
        Generations holder = generations.get();
        long before = holder.current().number();
        try {
            return refresh.proceed();
        } catch (RuntimeException failure) {
            if (holder.current().number() == before) {
                holder.reloadFailed("The refresh failed before the new configuration could be read: "
                        + RefusedFileException.describe(failure) + " The application's log has the details.");
            }
            throw failure;
        }
    }
}

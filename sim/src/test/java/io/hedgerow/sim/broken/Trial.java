package io.hedgerow.sim.broken;

import io.hedgerow.api.Protocol;
import io.hedgerow.sim.internal.check.Violation;
import io.hedgerow.sim.internal.run.RandomRun;
import java.lang.annotation.Annotation;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** What runs inside a {@link Build}. Only the JDK's types pass in and out, and null means that nothing failed. */
public final class Trial {
    private Trial() {}

    public static @Nullable String runSeed(long seed, List<String> protocols) {
        return RandomRun.run(seed, protocols.stream().map(Protocol::valueOf).toList(), builder -> {})
                .failure()
                .map(failure -> failure instanceof Violation ? failure.getMessage() : failure.toString())
                .orElse(null);
    }

    /** Runs a test method, once for each value of its parameter if it has an enum or a boolean. */
    public static @Nullable String runScript(String script) throws ReflectiveOperationException {
        String[] parts = script.split("#");
        Class<?> type = Class.forName("io.hedgerow." + parts[0]);
        Method test = Stream.of(type.getDeclaredMethods())
                .filter(method -> method.getName().equals(parts[1]))
                .findAny()
                .orElseThrow(() -> new NoSuchMethodException(script));
        Constructor<?> constructor = type.getDeclaredConstructor();
        constructor.setAccessible(true);
        test.setAccessible(true);
        try {
            for (Object[] arguments : argumentsOf(test)) {
                Object instance = constructor.newInstance();
                invokeAll(BeforeEach.class, instance);
                test.invoke(instance, arguments);
                invokeAll(AfterEach.class, instance);
            }
            return null;
        } catch (InvocationTargetException failed) {
            return failed.getCause().toString();
        }
    }

    private static List<Object[]> argumentsOf(Method test) {
        if (test.getParameterCount() == 0) return List.<Object[]>of(new Object[0]);
        Class<?> type = test.getParameterTypes()[0];
        Object[] values = type.isEnum() ? type.getEnumConstants() : new Object[] {false, true};
        return Stream.of(values).map(value -> new Object[] {value}).toList();
    }

    private static void invokeAll(Class<? extends Annotation> marked, Object instance)
            throws ReflectiveOperationException {
        for (Method method : instance.getClass().getDeclaredMethods()) {
            if (!method.isAnnotationPresent(marked)) continue;
            method.setAccessible(true);
            method.invoke(instance);
        }
    }
}

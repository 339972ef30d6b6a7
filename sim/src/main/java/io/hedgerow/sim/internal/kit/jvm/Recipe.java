package io.hedgerow.sim.internal.kit.jvm;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How another JVM can make a function again: from the names that identify a lambda, or from its class. It holds no
 * objects, so nothing is deserialized.
 *
 * @param names a class's name alone, or the fields of a {@link SerializedLambda}
 */
public record Recipe(List<String> names) {
    /**
     * Describes a function, whose role a refusal names.
     *
     * @throws IllegalArgumentException if the function holds values, which the other JVM would lack
     */
    public static Recipe of(Serializable function, String role) {
        SerializedLambda lambda = serializedForm(function);
        if (lambda == null ? !isPlainClass(function.getClass()) : lambda.getCapturedArgCount() > 0) {
            throw new IllegalArgumentException(role + " must capture nothing, so that another JVM can call it. Use a"
                    + " constructor reference, or a lambda that uses no local variable and no instance member, or else"
                    + " call inThisJvmOnly()");
        }
        if (lambda == null) return new Recipe(List.of(function.getClass().getName()));
        return new Recipe(List.of(
                lambda.getCapturingClass().replace('/', '.'),
                lambda.getFunctionalInterfaceClass(),
                lambda.getFunctionalInterfaceMethodName(),
                lambda.getFunctionalInterfaceMethodSignature(),
                Integer.toString(lambda.getImplMethodKind()),
                lambda.getImplClass(),
                lambda.getImplMethodName(),
                lambda.getImplMethodSignature(),
                lambda.getInstantiatedMethodType()));
    }

    Object make() throws ReflectiveOperationException {
        Class<?> owner = Class.forName(names.get(0));
        if (names.size() == 1) {
            Constructor<?> constructor = owner.getDeclaredConstructor();
            constructor.setAccessible(true);
            return constructor.newInstance();
        }
        // The compiler gives this method to each class that has serializable lambdas; see SerializedLambda.
        Method maker = owner.getDeclaredMethod("$deserializeLambda$", SerializedLambda.class);
        maker.setAccessible(true);
        SerializedLambda lambda = new SerializedLambda(
                owner,
                names.get(1),
                names.get(2),
                names.get(3),
                Integer.parseInt(names.get(4)),
                names.get(5),
                names.get(6),
                names.get(7),
                names.get(8),
                new Object[0]);
        return maker.invoke(null, lambda);
    }

    private static boolean isPlainClass(Class<?> type) {
        for (Class<?> level = type; level != null; level = level.getSuperclass()) {
            if (Stream.of(level.getDeclaredFields()).anyMatch(field -> !Modifier.isStatic(field.getModifiers()))) {
                return false;
            }
        }
        return Stream.of(type.getDeclaredConstructors()).anyMatch(constructor -> constructor.getParameterCount() == 0);
    }

    /** A stream may call a lambda's {@code writeReplace} even in a module that is closed to reflection. */
    private static @Nullable SerializedLambda serializedForm(Serializable function) {
        List<Object> seen = new ArrayList<>();
        try (ObjectOutputStream out = new ObjectOutputStream(OutputStream.nullOutputStream()) {
            {
                enableReplaceObject(true);
            }

            @Override
            protected Object replaceObject(Object object) {
                seen.add(object);
                return ""; // so that nothing that it holds is written
            }
        }) {
            out.writeObject(function);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return seen.get(0) instanceof SerializedLambda lambda ? lambda : null;
    }
}

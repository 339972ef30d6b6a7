package io.hedgerow.sim.internal.kit;

import io.hedgerow.api.Group;
import io.hedgerow.typed.MachineType;
import io.hedgerow.typed.TypedGroup;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Reaches a {@link MachineType}'s encodings without a cluster, by giving it a group that is only a function. */
public final class TypedCalls {
    private TypedCalls() {}

    /** A handle whose every call on its group goes to this function, with the method's name and its arguments. */
    public static <S> TypedGroup<S> on(MachineType<S> type, BiFunction<String, Object[], @Nullable Object> calls) {
        InvocationHandler handler =
                (proxy, method, arguments) -> method.getName().equals("name")
                        ? type.stateType().getSimpleName()
                        : calls.apply(method.getName(), arguments);
        return type.on(
                (Group) Proxy.newProxyInstance(Group.class.getClassLoader(), new Class<?>[] {Group.class}, handler));
    }
}

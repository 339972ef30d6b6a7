package io.hedgerow.spring;

import io.hedgerow.api.StateMachine;
import java.util.function.Supplier;

/** Makes plain state machines. A bean of this type declares a group under the bean's name. */
@FunctionalInterface
public interface MachineFactory extends Supplier<StateMachine> {
    /** Makes a new machine, in its initial state, at each call. */
    @Override
    StateMachine get();
}

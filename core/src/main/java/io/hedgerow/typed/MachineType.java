package io.hedgerow.typed;

import io.hedgerow.api.Group;
import io.hedgerow.api.StateMachine;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;

/**
 * A kind of state machine that is made of a plain class for its state, and records for its {@linkplain Command commands},
 * {@linkplain Query queries} and {@linkplain Event events}. It makes the machines for members, and the handles for callers.
 * Immutable.
 *
 * <pre>{@code
 * class Counter {
 *     long total;
 *
 *     record Add(long amount) implements Command<Counter, Long> {
 *         public Long apply(Counter counter, Context<Counter> context) {
 *             return counter.total += amount;
 *         }
 *     }
 * }
 *
 * MachineType<Counter> counter = MachineType.of(Counter.class, Counter::new, codec);
 * Node node = builder.group("visits", counter).start();
 * long total = counter.on(node.group("visits").join()).submit(new Counter.Add(1)).join();
 * }</pre>
 *
 * @param <S> the state
 */
public final class MachineType<S> implements Supplier<StateMachine> {
    private final Class<S> stateType;
    private final Supplier<S> initial;
    private final Messages messages;

    private MachineType(Class<S> stateType, Supplier<S> initial, Messages messages) {
        this.stateType = stateType;
        this.initial = initial;
        this.messages = messages;
    }

    /**
     * Describes a machine, and checks that its state can be saved and read back.
     *
     * @param initial makes the state before the first command
     * @param otherKinds records that are not nested in the state's class, or classes and sealed interfaces that hold some
     * @throws IllegalArgumentException if a record or the state is unfit, with the reason
     */
    public static <S> MachineType<S> of(Class<S> stateType, Supplier<S> initial, Codec codec, Class<?>... otherKinds) {
        Messages messages = new Messages(new Kinds(stateType, List.of(otherKinds)), codec);
        try {
            ByteArrayOutputStream saved = new ByteArrayOutputStream();
            codec.write(initial.get(), stateType, saved);
            codec.read(stateType, new ByteArrayInputStream(saved.toByteArray()));
        } catch (IOException e) {
            throw new IllegalArgumentException(
                    "a " + stateType.getName() + " cannot be saved and read back: " + e.getMessage(), e);
        }
        return new MachineType<>(stateType, initial, messages);
    }

    public Class<S> stateType() {
        return stateType;
    }

    /** Makes a machine in its initial state. */
    @Override
    public StateMachine get() {
        return new TypedMachine<>(stateType, initial.get(), messages);
    }

    /** A typed handle on a group that runs this machine, from a node or from a remote client. */
    public TypedGroup<S> on(Group group) {
        return new TypedGroup<>(group, messages);
    }

    /** The bytes that the machine is given for a command. */
    public byte[] encode(Command<S, ?> command) {
        return messages.encode(command);
    }

    /** The bytes that the machine is given for a query. */
    public byte[] encode(Query<S, ?> query) {
        return messages.encode(query);
    }

    /**
     * The command that some bytes stand for, such as those of a {@link io.hedgerow.api.LoggedCommand}.
     *
     * @throws IllegalArgumentException if they are none that this code knows
     */
    @SuppressWarnings("unchecked") // Kinds has checked that it is for this state
    public Command<S, ?> decode(byte[] command) {
        try {
            Object record = messages.decode(command);
            if (record instanceof Command) return (Command<S, ?>) record;
            throw new IllegalArgumentException(record.getClass() + " is not a command");
        } catch (Messages.Unreadable e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }
}

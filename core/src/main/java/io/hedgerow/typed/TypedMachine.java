package io.hedgerow.typed;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** A {@link StateMachine} that decodes each command and has it change a state. It belongs to the apply thread. */
final class TypedMachine<S> implements StateMachine {
    private final Class<S> stateType;
    private final Messages messages;
    private S state;

    TypedMachine(Class<S> stateType, S initial, Messages messages) {
        this.stateType = stateType;
        this.messages = messages;
        state = initial;
    }

    @Override
    public byte[] apply(ByteBuffer bytes, ApplyContext context) {
        Command<S, ?> command = understand(bytes, context.version());
        if (command == null) return Messages.notUnderstood();
        return messages.encodeReply(command, command.apply(state, new Context<>(context, messages)));
    }

    /** A kind that is ahead of the group counts as unknown, as it is to the members that have not been upgraded. */
    @SuppressWarnings("unchecked") // Kinds has checked that it is for this state
    private @Nullable Command<S, ?> understand(ByteBuffer bytes, int version) {
        try {
            Object record = messages.decode(copyOf(bytes));
            boolean known =
                    record instanceof Command && messages.kinds().of(record).since() <= version;
            return known ? (Command<S, ?>) record : null;
        } catch (Messages.Unreadable e) {
            return null;
        }
    }

    @Override
    @SuppressWarnings("unchecked") // as above
    public byte[] query(ByteBuffer bytes) {
        try {
            Object record = messages.decode(copyOf(bytes));
            if (!(record instanceof Query)) throw new IllegalArgumentException(record.getClass() + " is not a query");
            return messages.encodeReply(record, ((Query<S, ?>) record).ask(state));
        } catch (Messages.Unreadable e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    @Override
    public Snapshot snapshot() {
        Optional<S> frozen = hooks().frozenCopy();
        if (frozen.isPresent()) return out -> messages.codec().write(frozen.get(), stateType, out);
        ByteArrayOutputStream encoded = new ByteArrayOutputStream();
        try {
            messages.codec().write(state, stateType, encoded);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot encode a " + stateType.getName() + ": " + e.getMessage(), e);
        }
        return encoded::writeTo;
    }

    @Override
    public void restore(InputStream in) throws IOException {
        state = stateType.cast(Objects.requireNonNull(messages.codec().read(stateType, in), "the state is null"));
    }

    @Override
    public void restoreFromBackup(InputStream in, LongUnaryOperator forward) throws IOException {
        restore(in);
        hooks().restoredFromBackup(forward);
    }

    @Override
    public int version() {
        return Math.max(messages.kinds().highestVersion(), hooks().version());
    }

    @Override
    public OptionalLong digest() {
        return hooks().digest();
    }

    @Override
    public int comparisonVersion() {
        return hooks().comparisonVersion();
    }

    @SuppressWarnings("unchecked") // a state names itself in StateHooks
    private StateHooks<S> hooks() {
        return state instanceof StateHooks ? (StateHooks<S>) state : new StateHooks<>() {};
    }

    private static byte[] copyOf(ByteBuffer bytes) {
        byte[] copy = new byte[bytes.remaining()];
        bytes.get(copy);
        return copy;
    }
}

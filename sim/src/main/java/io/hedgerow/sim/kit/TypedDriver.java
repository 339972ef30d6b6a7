package io.hedgerow.sim.kit;

import io.hedgerow.api.Published;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.Result;
import io.hedgerow.api.SubmitOptions;
import io.hedgerow.sim.internal.kit.TypedCalls;
import io.hedgerow.typed.Command;
import io.hedgerow.typed.MachineType;
import io.hedgerow.typed.Query;
import io.hedgerow.typed.TypedGroup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A {@link MachineDriver} that takes and gives records. They pass through the codec, as they do in a group.
 *
 * @param <S> the state
 */
public final class TypedDriver<S> implements AutoCloseable {
    private final MachineDriver driver;
    private final TypedGroup<S> group;

    private TypedDriver(MachineType<S> type) {
        driver = MachineDriver.of(type);
        group = TypedCalls.on(type, this::answer);
    }

    public static <S> TypedDriver<S> of(MachineType<S> type) {
        return new TypedDriver<>(type);
    }

    /** The driver under this one, for the time, the timers, the version and restarts. */
    public MachineDriver untyped() {
        return driver;
    }

    /**
     * As {@link MachineDriver#apply}.
     *
     * @throws RejectedException if the command is of a later version than the driver is at
     */
    public <R extends @Nullable Object> R apply(Command<S, R> command) {
        return resultOf(group.submit(command));
    }

    public <R extends @Nullable Object> R query(Query<S, R> query) {
        return resultOf(group.query(query));
    }

    /** As {@link MachineDriver#advance}. */
    public TypedDriver<S> advance(Duration duration) {
        driver.advance(duration);
        return this;
    }

    /** Every event of this type so far, oldest first. */
    public <E> List<E> events(Class<E> type) {
        List<E> events = new ArrayList<>();
        group.subscribe(1, type, published -> events.add(published.event()));
        return List.copyOf(events);
    }

    @Override
    public void close() {
        driver.close();
    }

    /** Stands for the {@link Group} methods that the calls above lead to. */
    @SuppressWarnings("unchecked") // as Group.subscribe declares
    private @Nullable Object answer(String method, Object[] arguments) {
        return switch (method) {
            case "submit" -> submit((byte[]) arguments[0], (SubmitOptions) arguments[1]);
            case "query" -> done(driver.query((byte[]) arguments[0]));
            case "subscribe" -> {
                driver.events().forEach((Consumer<Published<byte[]>>) arguments[1]);
                yield null;
            }
            default -> throw new UnsupportedOperationException(method);
        };
    }

    private CompletableFuture<Result> submit(byte[] command, SubmitOptions options) {
        if (options.version() <= driver.version()) return done(driver.apply(command));
        throw new RejectedException(
                RejectedException.Reason.CONFLICT,
                "the command needs version " + options.version() + ", and the driver is at " + driver.version());
    }

    private CompletableFuture<Result> done(byte[] reply) {
        return CompletableFuture.completedFuture(new Result(reply, driver.position()));
    }

    private static <R extends @Nullable Object> R resultOf(CompletableFuture<R> finished) {
        try {
            return finished.join();
        } catch (CompletionException wrapper) {
            throw wrapper.getCause() instanceof RuntimeException cause ? cause : wrapper;
        }
    }
}

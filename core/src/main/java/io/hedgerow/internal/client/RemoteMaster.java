package io.hedgerow.internal.client;

import io.hedgerow.api.Master;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.client.protocol.Codecs;
import io.hedgerow.internal.client.protocol.GroupInfo;
import io.hedgerow.internal.client.protocol.Op;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.settings.Names;
import io.hedgerow.internal.shared.Listeners;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** A group's master as a client sees it: by asking twice a second, from when a user first shows interest. */
final class RemoteMaster implements Master {
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final GroupInfo group;
    private final Caller caller;
    private final BooleanSupplier needed;
    private final Loop loop;
    private final Listeners<Optional<Tenure>> listeners;
    private final AtomicBoolean following = new AtomicBoolean();
    private volatile Optional<Tenure> current = Optional.empty();
    private long newestToken;

    /** It asks only while {@code needed}. */
    RemoteMaster(GroupInfo group, Caller caller, BooleanSupplier needed) {
        this.needed = needed;
        this.group = group;
        this.caller = caller;
        loop = caller.tracker().loop();
        listeners = new Listeners<>(caller.tracker().callbacks(), () -> current);
    }

    Master followed() {
        if (following.compareAndSet(false, true)) loop.execute(this::poll);
        return this;
    }

    /** A member that is behind may tell of an earlier tenure, which is ignored so that tokens only grow. */
    void update(Optional<Tenure> heard) {
        boolean older = heard.isPresent() && heard.get().token() < newestToken;
        if (older || heard.equals(current)) return;
        heard.ifPresent(tenure -> newestToken = tenure.token());
        current = heard;
        listeners.changed();
    }

    @Override
    public Optional<Tenure> current() {
        return current;
    }

    @Override
    public boolean isMine() {
        return false;
    }

    @Override
    public Runnable onChange(Consumer<Optional<Tenure>> listener) {
        return listeners.add(listener);
    }

    @Override
    public CompletableFuture<Void> handOver(String member) {
        Names.checkMember(member);
        return caller.call(Op.HAND_OVER, out -> group.address(out).string(member));
    }

    private void poll() {
        if (!needed.getAsBoolean()) {
            loop.schedule(POLL_NANOS, this::poll);
            return;
        }
        caller.ownCall(Op.MASTER, group::address, Codecs::readTenure).whenComplete((heard, failure) -> {
            if (failure == null) update(heard);
            boolean deleted = failure instanceof RejectedException refusal && refusal.reason() == Reason.NOT_FOUND;
            if (!deleted && caller.route().choices() > 0) loop.schedule(POLL_NANOS, this::poll);
        });
    }
}

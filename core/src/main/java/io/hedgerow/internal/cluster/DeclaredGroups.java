package io.hedgerow.internal.cluster;

import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.future.Futures;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.settings.Ticks;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates the groups that a node's builder declared, and goes on trying until each exists. Thread-safe. */
public final class DeclaredGroups {
    private static final Logger LOG = LoggerFactory.getLogger(DeclaredGroups.class);
    private static final long REFUSED_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Map<String, GroupOptions> declared;
    private final DirectoryCalls directory;
    private final Loop loop;
    private final Executor callbacks;
    /** Those that are not open yet, and those that have been refused. */
    private final Map<String, CompletableFuture<Group>> unopened = new ConcurrentSkipListMap<>();

    private volatile boolean stopped;

    public DeclaredGroups(Map<String, GroupOptions> declared, DirectoryCalls directory, Loop loop, Executor callbacks) {
        this.declared = declared;
        this.directory = directory;
        this.loop = loop;
        this.callbacks = callbacks;
        for (String name : declared.keySet()) unopened.put(name, loop.newFuture());
    }

    /** Begins, once the node is ready. */
    public void start() {
        declared.forEach(this::create);
    }

    /** Opens a group, and waits without a deadline for one that is declared. */
    public CompletableFuture<Group> open(String name) {
        CompletableFuture<Group> awaited = unopened.get(name);
        return awaited == null ? directory.group(name) : Futures.map(awaited, group -> group);
    }

    /** A sentence for each that is not open. */
    public List<String> problems() {
        List<String> problems = new ArrayList<>();
        unopened.forEach((name, group) -> problems.add("the declared group '" + name + "' "
                + group.handle((opened, failure) ->
                                failure == null ? "is just being opened" : "cannot be opened: " + failure.getMessage())
                        .getNow("has yet to be created")));
        return problems;
    }

    public void stop(String why) {
        stopped = true;
        RejectedException refusal = new RejectedException(Reason.STOPPED, why);
        callbacks.execute(() -> unopened.values().forEach(group -> group.completeExceptionally(refusal)));
    }

    private void create(String name, GroupOptions options) {
        directory.createGroup(name, options).whenComplete((group, failure) -> {
            CompletableFuture<Group> awaited = Objects.requireNonNull(unopened.get(name));
            if (failure == null) {
                unopened.remove(name);
                awaited.complete(group);
            } else if (failure instanceof RejectedException refusal && refusal.reason() == Reason.CONFLICT) {
                if (awaited.completeExceptionally(failure))
                    LOG.error("The declared group '{}' cannot be opened: {}", name, failure.getMessage());
                // The members or the format level that it lacks may yet come.
                if (!Definition.secondLevelFeature(options).isEmpty()) retry(name, options, REFUSED_NANOS);
            } else {
                retry(name, options, Ticks.NANOS);
            }
        });
    }

    private void retry(String name, GroupOptions options, long afterNanos) {
        if (!stopped) loop.execute(() -> loop.schedule(afterNanos, () -> create(name, options)));
    }
}

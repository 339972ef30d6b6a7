package io.hedgerow.examples;

import io.hedgerow.Hedgerow;
import io.hedgerow.api.Client;
import io.hedgerow.api.Group;
import java.io.IOException;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/**
 * Uses a {@link Ledger} from a process that is no member. The client finds the members and retries by itself, and a
 * retried transfer moves its money once.
 */
public final class Bank implements AutoCloseable {
    /** The name under which every member registers {@link Ledger}. */
    public static final String MACHINE = "ledger";

    private final Client client;
    private final CompletableFuture<Group> ledger;

    /** Takes the client port of at least one member. */
    public Bank(String... addresses) throws IOException {
        client = Hedgerow.client(addresses).start();
        ledger = client.createGroup("bank", MACHINE);
    }

    /** Fails with an {@link IllegalStateException} if the ledger refuses. */
    public CompletableFuture<Void> open(String account, long cents) {
        return change("open " + account + " " + cents);
    }

    /** Fails with an {@link IllegalStateException} if the ledger refuses. */
    public CompletableFuture<Void> transfer(String from, String to, long cents) {
        return change("transfer " + from + " " + to + " " + cents);
    }

    /** Includes every transfer that has completed, whoever made it. */
    public CompletableFuture<OptionalLong> balance(String account) {
        return ledger.thenCompose(group -> group.query(Text.bytes(account)))
                .thenApply(Text::of)
                .thenApply(cents -> cents.isEmpty() ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(cents)));
    }

    private CompletableFuture<Void> change(String command) {
        return ledger.thenCompose(group -> group.submit(Text.bytes(command)))
                .thenApply(Text::of)
                .thenAccept(reply -> {
                    if (!reply.equals(Ledger.OK)) throw new IllegalStateException(reply);
                });
    }

    @Override
    public void close() {
        client.close();
    }
}

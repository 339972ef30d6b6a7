package io.hedgerow.compatibility;

import io.hedgerow.Hedgerow;
import io.hedgerow.api.Client;
import io.hedgerow.api.Protocol;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;

/**
 * A remote client, written against release 1.0.0. Until the end of its input it writes to each diary in turn, and prints
 * the diary's name and the line that was added. It repeats nothing itself: the first call that fails ends it.
 *
 * <p>Its arguments are its name and the members' client ports.
 */
final class DiaryWriter {
    private static final long PAUSE_MILLIS = 20;

    private DiaryWriter() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        CompletableFuture<Void> told = CompletableFuture.runAsync(DiaryWriter::awaitEndOfInput);
        try (Client client = Hedgerow.client(Arrays.copyOfRange(args, 1, args.length))
                .callTimeout(Duration.ofMinutes(1))
                .start()) {
            for (int round = 0; !told.isDone(); round++) {
                for (Protocol protocol : DiaryMember.PROTOCOLS) {
                    String line = Diary.write(client.group(protocol.toString()).join(), args[0] + round);
                    System.out.println(protocol + " " + line);
                }
                Thread.sleep(PAUSE_MILLIS);
            }
        }
    }

    private static void awaitEndOfInput() {
        try {
            System.in.readAllBytes();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}

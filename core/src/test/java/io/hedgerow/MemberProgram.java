package io.hedgerow;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.Node;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import java.io.BufferedReader;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * One member with one group, which answers each line of its input with a line. Its arguments are its name, its
 * directory, and each founder as {@code name=address}.
 */
final class MemberProgram {
    static final String ANSWER = "answer: ";
    private static final int BALLAST_PIECE_BYTES = 16 << 10;

    private final Node node;
    private final Group group;

    private MemberProgram(Node node) {
        this.node = node;
        group = node.createGroup("g", "total").join();
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Map<String, String> founders = new TreeMap<>();
        for (int index = 2; index < arguments.length; index++) {
            String[] parts = arguments[index].split("=", 2);
            founders.put(parts[0], parts[1]);
        }
        try (Node node = Hedgerow.node(arguments[0])
                .dataDir(Path.of(arguments[1]))
                .founders(founders)
                .stateMachine("total", Total::new)
                .start()) {
            node.ready().join();
            MemberProgram program = new MemberProgram(node);
            BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
            for (String line = in.readLine(); line != null; line = in.readLine()) {
                String answer = program.answer(line.split(" ", -1));
                System.out.println(ANSWER + answer);
            }
        }
    }

    private String answer(String[] words) throws InterruptedException {
        try {
            return switch (words[0]) {
                case "add" ->
                    total(group.submit(new byte[Integer.parseInt(words[1])])
                            .join()
                            .reply());
                case "clock" -> total(group.submit(Total.CLOCK).join().reply());
                case "risky" -> total(group.submit(Total.RISKY).join().reply());
                case "read" -> total(group.query(new byte[0]).join().reply());
                case "status" -> describe(group.status().join());
                case "skip" -> done(node.skipCommand("g", Long.parseLong(words[1])));
                case "adopt" -> done(group.adoptStateOf(node.name()));
                case "stopped" -> node.stopped().isDone() ? done(node.stopped()) : "running";
                case "squeeze" -> squeeze(Integer.parseInt(words[1]));
                default -> throw new IllegalArgumentException(words[0]);
            };
        } catch (CompletionException e) {
            return "failed: " + e.getCause().getMessage();
        }
    }

    private static String total(byte[] reply) {
        return Long.toString(ByteBuffer.wrap(reply).getLong());
    }

    private static String describe(GroupStatus status) {
        return status.state() + " " + status.detail();
    }

    private static String done(CompletableFuture<Void> call) {
        call.join();
        return "done";
    }

    /** Holds all but so many bytes of the heap for a second. It gives one answer when it has them, and one after. */
    private static String squeeze(int spareBytes) throws InterruptedException {
        byte[] notice = (ANSWER + "squeezed\n").getBytes(StandardCharsets.UTF_8);
        byte[][] ballast = new byte[(int) (Runtime.getRuntime().maxMemory() / BALLAST_PIECE_BYTES)][];
        int held = 0;
        try {
            while (held < ballast.length) ballast[held++] = new byte[BALLAST_PIECE_BYTES];
        } catch (OutOfMemoryError full) {
            for (int freed = 0; freed < spareBytes; freed += BALLAST_PIECE_BYTES) ballast[--held] = null;
        }
        System.out.write(notice, 0, notice.length);
        System.out.flush();
        Thread.sleep(1000);
        Arrays.fill(ballast, null);
        return "released";
    }

    /** Adds up the sizes of its commands. */
    private static final class Total implements StateMachine {
        /** Adds the time instead, which no state machine may. */
        static final byte[] CLOCK = {1};

        /** Throws where the system property {@code allergic} is set. */
        static final byte[] RISKY = {2};

        private long total;

        @Override
        public byte[] apply(ByteBuffer command, ApplyContext context) {
            if (command.equals(ByteBuffer.wrap(RISKY)) && Boolean.getBoolean("allergic")) {
                throw new IllegalStateException("allergic");
            }
            total += command.equals(ByteBuffer.wrap(CLOCK)) ? System.nanoTime() : command.remaining();
            return query(command);
        }

        @Override
        public byte[] query(ByteBuffer query) {
            return ByteBuffer.allocate(Long.BYTES).putLong(total).array();
        }

        @Override
        public Snapshot snapshot() {
            long frozen = total;
            return out -> new DataOutputStream(out).writeLong(frozen);
        }

        @Override
        public void restore(InputStream in) throws IOException {
            total = new DataInputStream(in).readLong();
        }
    }
}

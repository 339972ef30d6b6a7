package io.hedgerow.cli.process;

import io.hedgerow.Hedgerow;
import io.hedgerow.NodeBuilder;
import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Node;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A member of the library's own kind in a process, whose groups keep a list of the numbers that were submitted. */
public final class LedgerMember {
    public static final String MACHINE = "ledger";

    private LedgerMember() {}

    /** The numbers in the answer to a query, in the order in which they were applied. */
    public static List<Long> numbersIn(byte[] answer) {
        ByteBuffer bytes = ByteBuffer.wrap(answer);
        return Stream.generate(bytes::getLong).limit(answer.length / Long.BYTES).toList();
    }

    /** Takes its name, its two addresses, and each founder's name and address. Unless it is one of them, it joins. */
    public static void main(String[] arguments) throws IOException {
        String name = arguments[0];
        Map<String, String> founders = new TreeMap<>();
        for (int index = 3; index < arguments.length; index += 2) founders.put(arguments[index], arguments[index + 1]);
        NodeBuilder builder = Hedgerow.node(name)
                .dataDir(Path.of(name))
                .listen(arguments[1])
                .clientPort(arguments[2])
                .allowClientsToAdminister()
                .repairAfter(Duration.ofSeconds(3))
                .stateMachine(MACHINE, Ledger::new);
        try (Node node = (founders.containsKey(name) ? builder.founders(founders) : builder.join(founders)).start()) {
            node.ready().join();
            System.out.println("ready");
            node.stopped().join();
        }
    }

    private static final class Ledger implements StateMachine {
        private final ByteArrayOutputStream numbers = new ByteArrayOutputStream();

        @Override
        public byte[] apply(ByteBuffer command, ApplyContext context) {
            while (command.hasRemaining()) numbers.write(command.get());
            return new byte[0];
        }

        @Override
        public byte[] query(ByteBuffer query) {
            return numbers.toByteArray();
        }

        @Override
        public Snapshot snapshot() {
            byte[] frozen = numbers.toByteArray();
            return out -> out.write(frozen);
        }

        @Override
        public void restore(InputStream in) throws IOException {
            numbers.reset();
            in.transferTo(numbers);
        }
    }
}
